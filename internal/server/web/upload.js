// Starting a run: the tables, their roles, and the job.

const listRoles = ["link", "target", "attribute", "ignore"];

/** @type {Record<string, string>} */
const roleChoices = {
  ignore: "not used", account: "account: who acted", link: "link: an identifier that accounts may share", target: "target: what was bought or acted on",
  counterparty: "counterparty: who was paid or referred", created: "created: when the account was opened", time: "time: when it happened",
  amount: "amount", currency: "currency", attribute: "attribute: describes, but links nobody",
};

/** @param {Roles} roles @param {string} column */
function roleOf(roles, column) {
  return Object.keys(roleChoices).find((role) => [roles[role] ?? []].flat().includes(column)) ?? "ignore";
}

/** Gives a column a role, in place of any that it had. @param {Roles} roles @param {string} column @param {string} role @returns {Roles} */
function withRole(roles, column, role) {
  const others = Object.entries(roles).map(([name, held]) => [name, Array.isArray(held) ? held.filter((c) => c !== column) : held === column ? undefined : held]);
  const changed = Object.fromEntries(others);
  return { ...changed, [role]: listRoles.includes(role) ? [...changed[role] ?? [], column] : column };
}

/** @param {string} label @param {Record<string, string>} options @param {string} value @param {(value: string) => void} change */
function picker(label, options, value, change) {
  const select = html("select", { class: "field", "aria-label": label }, Object.entries(options).map(([key, title]) => html("option", { value: key }, title)));
  select.value = value;
  select.onchange = () => change(select.value);
  return select;
}

/** @param {TableRequest} table @param {() => void} reread */
function readingOptions(table, reread) {
  /** @param {Partial<TableRequest>} change */
  const set = (change) => {
    Object.assign(table, change);
    reread();
  };
  /** @param {"sheet" | "encoding"} name @param {string} hint */
  const text = (name, hint) => {
    const input = html("input", { class: "field", placeholder: hint, "aria-label": hint, value: table[name] });
    input.onchange = () => set({ [name]: input.value.trim() || undefined, roles: undefined });
    return input;
  };
  return html("div", { class: "line" }, text("encoding", "Encoding, such as gbk"), /\.xls/i.test(table.name) && text("sheet", "Sheet"),
    picker("Dates", { "": "Dates: as they look", dmy: "Dates: day first", mdy: "Dates: month first" }, table.date_order ?? "", (order) => set({ date_order: order || undefined })),
    picker("Decimals", { "": "Decimals: as they look", point: "Decimals: 1,234.5", comma: "Decimals: 1.234,5" }, table.decimal ?? "", (mark) => set({ decimal: mark || undefined })),
    picker("Blank accounts", { "": "No account: an error", skip: "No account: skip the row" }, table.skip_blank_accounts ? "skip" : "", (skip) => set({ skip_blank_accounts: skip !== "" })));
}

/** A table keeps its guessed roles until one is changed. @param {TableRequest} table @param {Guess["tables"][0]} guessed @param {() => void} reread */
function rolesSection(table, guessed, reread) {
  const rows = html("div", {}), roles = () => table.roles ?? guessed.roles ?? {};
  const draw = () => refill(rows, guessed.columns.length > 0 && dataTable([...guessed.columns.entries()], [
    { title: "Column", cell: ([, column]) => html("b", {}, column) },
    { title: "First values", cell: ([c]) => identifier(guessed.sample.map((row) => fitted(row[c] ?? "", 180)).join(" · ")) },
    { title: "Role", style: "tight", cell: ([c, column]) => picker(`Role of ${column}`, roleChoices, roleOf(roles(), column), (role) => {
      table.roles = withRole(roles(), column, role);
      draw().querySelectorAll("select")[c].focus();
    }) },
  ], Infinity));
  return section(table.name, "Check each column’s role.", guessed.problem !== undefined && failureNotice(new Error(guessed.problem)), draw(), readingOptions(table, reread));
}

/** Shows a job until it ends, and then its run. @param {Job} job @param {HTMLElement} box */
async function watch(job, box) {
  const bar = html("progress", { "aria-label": "Progress" }), stage = html("span", { class: "grow" });
  refill(box, html("div", { class: "line" }, bar, stage, button("Cancel", () => request(`jobs/${job.job}`, { method: "DELETE" })))).scrollIntoView({ block: "nearest" });
  while (job.state === "running") {
    stage.textContent = job.stage ?? "starting";
    if (job.total) Object.assign(bar, { max: job.total, value: job.done ?? 0 });
    else bar.removeAttribute("value");
    await new Promise((resolve) => setTimeout(resolve, 200));
    job = await (await request(`jobs/${job.job}`)).json();
  }
  if (job.run === undefined) refill(box, failureNotice(new Error(job.error ?? "Cancelled. Nothing was kept.")));
  else if (box.isConnected) location.assign(`${queryOf({ run: job.run })}#rings`);
}

/** @param {string} upload @param {TableRequest[]} tables @param {HTMLElement} box */
async function checkRoles(upload, tables, box) {
  /** @type {Guess} */
  const guess = await send(`uploads/${upload}/roles`, { tables }), progress = html("div", {});
  const follow = html("input", { type: "checkbox", checked: shownRun === "" ? null : "" }), byMoney = html("input", { type: "checkbox" });
  const start = async () => watch(await send("jobs/find", { upload, tables, by_money: byMoney.checked, previous: follow.checked ? shownRun : undefined }), progress);
  const notes = [guess.problem ?? [], guess.notes].flat();
  refill(box, notes.length > 0 && html("div", { class: "notice problem" }, notes.map((note) => html("p", {}, note))),
    tables.map((table, t) => rolesSection(table, guess.tables[t], () => checkRoles(upload, tables, box))),
    section("Search", "",
      shownRun !== "" && html("label", { class: "line" }, follow, `Follow the run ${shownRun}: rings keep their ids, and its verdicts are heeded`),
      html("label", { class: "line" }, byMoney, "Rank by money at risk"),
      html("div", { class: "line" }, button("Find rings", start, { class: "act-on main" })), progress));
}

async function newRunPage() {
  const files = html("input", { type: "file", multiple: "", class: "drop", "aria-label": "Tables" }), rest = html("div", {});
  let uploading = new AbortController();
  files.onchange = async () => {
    const body = new FormData();
    for (const file of files.files ?? []) body.append("files", file);
    if (!body.has("files")) return;
    uploading.abort();
    uploading = new AbortController();
    refill(rest, html("div", { class: "line" }, html("progress", {}), "Uploading", button("Cancel", () => uploading.abort())));
    try {
      /** @type {{upload: string, files: {name: string}[]}} */
      const made = await (await request("uploads", { method: "POST", body, signal: uploading.signal })).json();
      await checkRoles(made.upload, made.files.map(({ name }) => ({ name })), rest);
    } catch (failure) {
      refill(rest, failureNotice(/** @type {Error} */ (failure)));
    }
  };
  /** @type {{jobs: Job[]}} */
  const { jobs } = await (await request("jobs")).json(), underWay = jobs.find((job) => job.kind === "find" && job.state === "running");
  if (underWay) watch(underWay, rest);
  return html("div", { class: "sheet" },
    section("New run", "Choose or drop tables of sign-ups, logins, orders or transfers: CSV, Parquet, JSON Lines or workbooks. They go to this server only.", files), rest);
}
