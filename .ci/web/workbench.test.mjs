// Uses the workbench as an analyst does, in Chromium. RINGFINDER is the program; with SCREENSHOTS, a folder, it also takes pictures.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach, before, test } from "node:test";
import { chromium } from "playwright-core";

const program = process.env.RINGFINDER, dir = mkdtempSync(join(tmpdir(), "workbench")), runs = join(dir, "runs");
const hostile = ["<script>alert(1)</script>", "=1+1", "<img src=x onerror=alert(1)>", "张伟", "a/b?c#d&e", "..", "__proto__"];
const device = "<b>设备</b>", card = "4111111111111111";
const laptop = { width: 1366, height: 768 }, complaints = [];
let browser, page, server, origin;

/** @param {string} listen */
async function serve(listen) {
  server = spawn(program, ["serve", runs, "--listen", listen], { env: { ...process.env, RINGFINDER_TOKEN: "" }, stdio: ["ignore", "pipe", "ignore"] });
  const [line] = await once(createInterface(server.stdout), "line"), address = new URL(line.split(" ")[1]);
  origin = address.origin;
  return address;
}

async function stop() {
  server.kill("SIGTERM");
  return (await once(server, "exit"))[0];
}

/** @param {string} name */
const press = (name, within = page) => within.getByRole("button", { name, exact: true }).first().click();
/** @param {string} selector @param {string} text */
const shows = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
/** @param {string} name */
async function picture(name) {
  if (!process.env.SCREENSHOTS) return;
  await page.locator("#message").evaluate((message) => message.replaceChildren());
  await page.setViewportSize({ ...laptop, height: 1120 });
  await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  await page.setViewportSize(laptop);
}

/** Sign-ups of strangers, and a ring whose ids are all trouble. */
function signUps() {
  const rows = Array.from({ length: 3000 }, (_, i) => `u${i},${1700000000 + i * 9000},d${i},10.${i % 250}.${i >> 4}.9,`);
  hostile.forEach((id, i) => rows.push(`${id},${1710000000 + i * 40},${device},203.0.113.7,${card}`));
  for (let i = 0; i < 20; i++) rows.push(`bystander${i || ""},${1700000000 + i * 1300000},own${i},203.0.113.7,`);
  return `user_id,created_at,device_id,ip,card_number\n${rows.join("\n")}\n`;
}

before(async () => {
  mkdirSync(runs);
  writeFileSync(join(dir, "注册.csv"), signUps());
  const address = await serve("127.0.0.1:0");
  browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
  page = await browser.newPage({ viewport: laptop });
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => complaints.push(`a script ran: ${dialog.message()}`));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && complaints.push(message.text()));
  page.on("request", (request) => request.url().startsWith(origin) || complaints.push(`a request to ${request.url()}`));
  await page.goto(address.href);
});

afterEach(async () => {
  assert.deepEqual(complaints.splice(0), []);
  assert.equal(await page.locator("main script, main img").count(), 0);
  assert.doesNotMatch(await page.innerText("body"), new RegExp(`undefined|NaN|\\[object|${card}`));
});

after(async () => {
  await browser?.close();
  await stop();
  rmSync(dir, { recursive: true });
});

test("a table is uploaded, its roles are checked, and the run opens", async () => {
  await shows("#headline", "no run yet");
  assert.doesNotMatch(page.url(), /token/);
  await page.getByLabel("Tables").setInputFiles(join(dir, "注册.csv"));
  assert.equal(await page.getByLabel("Role of device_id").inputValue(), "link");
  await page.getByLabel("Role of user_id").selectOption("ignore");
  await press("Find rings");
  await shows(".problem", "account");
  await page.getByLabel("Role of user_id").selectOption("account");
  await press("Find rings");
  await shows("#headline", "1 ring with 7 members");
  for (const id of [...hostile, device]) await shows(".ring a.id", id);
});

test("the graph grows to a neighbour, and evidence leads to its row", async () => {
  const marks = page.locator(".explorer .node"), drawn = await marks.count();
  await marks.filter({ hasText: "203.0.113.7" }).dblclick();
  await shows(".picked", "20 neighbours added");
  assert.equal(await marks.count(), drawn + 20);
  await page.getByTitle("Show this row").first().click();
  await shows(".cells", device);
});

test("a ring is dismissed by key, and still is after a restart", async () => {
  await page.keyboard.press("n");
  await page.keyboard.type("<i>家庭</i>");
  await page.keyboard.press("Escape");
  await page.keyboard.press("d");
  await page.getByRole("textbox", { name: "Your name" }).fill("<u>analyst</u>");
  await page.keyboard.press("Enter");
  await shows(".entry .verdict", "dismissed");
  assert.equal(await stop(), 0);
  const token = (await serve(new URL(origin).host)).hash.split("=")[1];
  await page.reload();
  await page.getByRole("textbox", { name: "Token" }).fill(token);
  await page.keyboard.press("Enter");
  await shows(".decide", "dismissed");
  await shows(".log", "<u>analyst</u>");
  await shows(".log", "<i>家庭</i>");
});

test("a verdict is undone, and members and values take their own", async () => {
  await press("Undo", page.locator(".log"));
  await shows(".tally", "1 to review");
  await press("Dismiss", page.locator("tr", { hasText: "张伟" }));
  await shows("td .verdict", "dismissed");
  await press("Harmless", page.locator("tr", { hasText: "1111" }));
  await shows("td .verdict", "harmless");
  await page.keyboard.press("u");
  await page.locator("td .harmless").waitFor({ state: "detached" });
  await page.getByRole("link", { name: "Verdicts" }).click();
  await shows("td", "undone by <u>analyst</u>");
});

test("every id stays text in search and on its own page, whose address is a link", async () => {
  for (const id of [...hostile, "bystander", device]) {
    await page.getByRole("link", { name: "Rings", exact: true }).click();
    await page.getByLabel("Search").fill(id);
    await page.locator(".matches").getByRole("link", { name: id, exact: true }).click();
    await shows(".sheet h2", id);
    await page.reload();
    await shows(".sheet h2", id);
    await shows(".sheet h3", id === device ? "Held by 7 accounts" : `Why it is in ${id === "bystander" ? "no" : "a"} ring`);
    assert.equal(await page.locator("main script, main img, main h2 b").count(), 0);
  }
});

test("an export guards formulas and masks cards", async () => {
  await page.getByRole("link", { name: "Rings", exact: true }).click();
  await page.getByLabel("Search").fill(card);
  await shows(".matches", "held by 7 accounts");
  assert.ok(!page.url().includes(card));
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByLabel("Export the ring").selectOption("Evidence (CSV)")]);
  const text = readFileSync(await file.path(), "utf8");
  assert.ok(text.includes(",'=1+1,") && text.includes(hostile[0]) && !text.includes(card), text);
});

test("a run that arrives is offered, with its changes and money paths", async () => {
  const data = join(dir, "data"), run = join(runs, "shop");
  execFileSync(program, ["generate", "rings", "--accounts", "20000", "--out", data], { stdio: "ignore" });
  const tables = ["--config", join(data, "ringfinder.yaml")];
  execFileSync(program, ["find", ...tables, "--as-of", "2025-03-01", "--out", run], { stdio: "ignore" });
  execFileSync(program, ["find", ...tables, "--previous", run, "--out", run], { stdio: "ignore" });
  await press("Show the newest run");
  await shows(".ring", "Rank 1 of");
  await press("<u>analyst</u>");
  await page.getByRole("textbox", { name: "Your name" }).fill("analyst");
  await page.keyboard.press("Enter");
  await page.locator("dialog").waitFor({ state: "detached" });
  await page.keyboard.press("c");
  await shows(".decide", "confirmed");
  await page.keyboard.press("j");
  await shows(".ring", "Rank 2 of");
  await shows(".entry .verdict", "confirmed");
  await picture("workbench");
  await page.getByLabel("Kind").selectOption("money cycle");
  await press("Dark");
  await shows(".ring > p", "money cycle");
  await picture("workbench-dark");
  await press("Light");
  await page.locator(".ring td a[href^='#account']").first().click();
  await shows("h3", "Why it is in a ring");
  await picture("workbench-account");
  await page.getByRole("link", { name: /Changes/ }).click();
  await page.locator(".sheet td a").first().click();
  await shows(".ring", "Rank");
});

test("a long run is cancelled and leaves nothing", async () => {
  const table = join(dir, "large.csv"), made = () => readdirSync(join(runs, "workspace", "runs")), earlier = made();
  writeFileSync(table, "user_id,time,device_id,item\n");
  for (let part = 0; part < 20; part++) {
    appendFileSync(table, Array.from({ length: 100_000 }, (_, i) => `u${part}-${i >> 1},${1700000000 + i * 99},d${(i * 7919 + part * 104729) % 700_001},i${i % 5003}\n`).join(""));
  }
  await page.getByRole("link", { name: "New run" }).click();
  await page.getByLabel("Tables").setInputFiles(table);
  await shows("h3", "large.csv");
  await picture("workbench-upload");
  await press("Find rings");
  await press("Cancel");
  await shows(".problem", "Cancelled");
  assert.deepEqual(made(), earlier);
});
