// What frames a run in the report and in the workbench: its headline, its tabs, and the controls of its queue.

const grades = ["strong", "fair", "weak"];

/** @type {Record<string, () => HTMLElement>} */
const sheets = { changes: changesPage, leads: leadsPage, input: inputPage };

/** @param {boolean} severalCurrencies */
function headline(severalCurrencies) {
  const { rings, members } = overview.counts;
  const order = !overview.byMoney ? "worst first" : `by money at risk${severalCurrencies ? " within each currency" : ""}`;
  const found = rings > 0 ? `${count(rings, "ring")} with ${count(members, "member")}, ${order},` : "No rings";
  return `${found} among ${count(overview.accounts, "account")} in ${count(overview.rows, "row")}.`;
}

/** The name and the title of each tab that has something to show. */
function runTabs() {
  const { rings, runs, alerts, leads } = overview.counts, notes = overview.warnings.length + (overview.caps?.length ?? 0) + (overview.only ? 1 : 0);
  return [
    rings > 0 && ["rings", "Rings"],
    runs > 1 && ["changes", `Changes (${count(alerts, "alert")})`],
    leads > 0 && ["leads", `Leads (${whole(leads)})`],
    ["input", `What was read${notes > 0 ? ` (${count(notes, "note")})` : ""}`],
  ].filter((tab) => tab !== false);
}

/** @param {string[][]} tabs @param {string} current */
function showTabs(tabs, current) {
  byId("tabs").replaceChildren(...tabs.map(([name, title]) => html("a", { href: `#${name}`, "aria-current": name === current ? "page" : null }, title)));
}

/** @param {string} name @param {string[]} options */
function choice(name, options) {
  return html("select", { "aria-label": name }, html("option", { value: "" }, `All ${name.toLowerCase()}${name.endsWith("s") ? "es" : "s"}`), options.map((option) => html("option", {}, option)));
}

/** @param {{title: string, number: boolean, hint?: string}} column @param {boolean} sorted @param {boolean} reversed @param {() => void} sort */
function sortButton({ title, number, hint }, sorted, reversed, sort) {
  const button = html("button", { class: number ? "number" : null, "aria-pressed": String(sorted), title: hint }, title, sorted && (reversed === number ? " ↑" : " ↓"));
  button.onclick = sort;
  return button;
}
