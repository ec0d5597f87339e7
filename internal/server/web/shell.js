// The frame of the workbench: which run, which page, the keys and the colours.

const shortcuts = [["/", "search"], ["j k", "next and previous ring"], ["c d", "confirm, dismiss"], ["h", "mark a value harmless"], ["n", "write a note"],
  ["u", "undo what was just stored"], ["← → Enter", "in a graph: choose a mark, show its neighbours"], ["Esc", "leave a field"], ["?", "this list"]];

/** @type {Awaited<ReturnType<typeof queuePage>> | null} */
let queue = null;
let shownStamp = "", runsSeen = "", visits = 0;

/** @param {string} name @param {URLSearchParams} query @returns {Promise<HTMLElement>} */
async function pageNamed(name, query) {
  if (name === "new") return newRunPage();
  if (name === "verdicts") return verdictsPage();
  if (name === "account") return accountPage(query.get("id") ?? "");
  if (name === "value") return valuePage(query.get("field") ?? "", query.get("id") ?? "");
  if (Object.hasOwn(sheets, name)) return sheets[name]();
  // A link with no filters of its own keeps those of the queue.
  if (!queue || (query.size > 0 && `?${query}` !== queue.shareable())) queue = await queuePage(query);
  else if (!queue.element.isConnected) queue.refresh();
  return queue.element;
}

async function route() {
  if (takeToken()) return location.reload();
  const [, given, query] = /^#?([^?]*)(.*)$/.exec(location.hash) ?? [], own = ++visits, view = byId("view");
  const tabs = [...(shownRun === "" ? [] : [...runTabs(), ["verdicts", "Verdicts"]]), ["new", "New run"]];
  const name = shownRun === "" ? "new" : given || tabs[0][0];
  const page = await pageNamed(name, new URLSearchParams(query)).catch((failure) => html("div", { class: "sheet" }, failureNotice(failure)));
  if (own !== visits) return;
  if (!view.contains(page)) refill(view, page).scrollTop = 0;
  showTabs(tabs, page === queue?.element ? "rings" : name);
  if (page === queue?.element) await queue.open(name === "rings" ? "" : name);
}

async function refreshVerdicts() {
  const view = byId("view"), top = view.scrollTop;
  await (queue?.element.isConnected ? queue.refresh() : route());
  view.scrollTop = top;
}

/** Shows the run of the address, or else the newest. It draws again if that run was written over, and offers any that is newer. */
async function followRuns() {
  /** @type {{runs: RunInfo[]}} */
  const { runs } = await (await request("runs")).json();
  if (JSON.stringify(runs) === runsSeen) return;
  const wanted = shownRun || new URLSearchParams(location.search).get("run"), run = runs.find((r) => r.run === wanted) ?? runs[0], isFirst = runsSeen === "";
  /** @param {string} name */
  const go = (name) => location.assign(`${queryOf({ run: name })}#rings`);
  if (wanted && run?.run !== wanted) tellFailure(`The server has no run ${wanted}, so this is its newest.`);
  const names = Object.fromEntries(runs.map((r) => [r.run, `${r.run} (${r.written.slice(0, 16).replace("T", " ")} UTC)`]));
  refill(byId("runs"), run !== undefined && [picker("Run", names, run.run, go), " ", exportMenu(), " ", new Date(runs[0].written) > new Date(run.written) && button("Show the newest run", () => go(runs[0].run))]);
  runsSeen = JSON.stringify(runs);
  if (!isFirst && (!run || run.run + run.written === shownStamp)) return;
  if (run) {
    overview = await (await request(`overview${queryOf({ run: run.run })}`)).json();
    if (shownRun === run.run) tell("This run was written anew, and the page now shows that.");
    [shownRun, shownStamp, queue] = [run.run, run.run + run.written, null];
  }
  byId("headline").textContent = run ? headline(false) : "There is no run yet.";
  if (isFirst || byId("view").querySelector(".drop") === null) await route();
}

/** Keeps the token of the address that the server printed, and takes it out of the address. */
function takeToken() {
  const [, token] = /^#token=(.+)/.exec(location.hash) ?? [];
  if (token !== undefined) {
    localStorage.setItem("token", token);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return token !== undefined;
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function showSettings() {
  const dark = (localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light")) === "dark";
  document.documentElement.classList.toggle("dark", dark);
  refill(byId("settings"),
    button(localStorage.getItem("analyst") ?? "Your name", askAnalyst, { class: "", title: "Who makes the verdicts" }),
    button(dark ? "Light" : "Dark", () => {
      localStorage.setItem("theme", dark ? "light" : "dark");
      showSettings();
    }, { class: "" }),
    button("Keys", () => openDialog("Keys", html("dl", { class: "cells" }, shortcuts.map(([keys, use]) =>
      [html("dt", {}, keys.split(" ").map((key) => [html("kbd", {}, key), " "])), html("dd", {}, use)]))), { class: "", "data-key": "?" }),
    button("Sign out", () => {
      localStorage.removeItem("token");
      location.reload();
    }, { class: "" }));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target } = event, typing = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  if (typing && key === "Escape") target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  if (queue?.element.isConnected && (key === "j" || key === "k")) queue.step(key === "j" ? 1 : -1);
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!(control instanceof HTMLElement) || event.repeat || control.closest("[inert]")) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) control.select();
  else control.click();
}

naming.account = accountLink;
window.onunhandledrejection = (event) => tellFailure(event.reason);
window.onhashchange = route;
window.onkeydown = onKey;
prefersDark.onchange = showSettings;
takeToken();
showSettings();
followRuns().finally(() => setInterval(() => document.hidden || followRuns().catch(() => {}), 5000)); // the next thing that is asked reports a failure
