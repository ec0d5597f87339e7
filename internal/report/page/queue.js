// The queue, and moving between pages.

overview = JSON.parse(byId("overview").textContent ?? "");
const detailLines = (byId("details").textContent ?? "").split("\n");
const pageSize = 100;

/** @type {Map<Entry, string>} */
const searchTexts = new Map();

/** The words, accounts, values and targets of a ring, gathered when first searched. @param {Entry} entry */
function searchText(entry) {
  let text = searchTexts.get(entry);
  if (text === undefined) {
    /** @type {PackedDetail} */
    const { members, values = [], victims = [], parties = [], waves = [] } = JSON.parse(detailLines[entry.rank - 1]);
    text = [entry.id, entry.kind, entry.reason, ...[...members, ...victims, ...parties].map((row) => row[0]), ...[...values, ...waves].map((row) => row[1])]
      .join("\n").toLowerCase();
    searchTexts.set(entry, text);
  }
  return text;
}

// Sums in different currencies cannot be compared, so rings sort within their main one, the commonest first.
const currencies = [...groupBy(overview.queue.flatMap((entry) => entry.money.slice(0, 1)), (m) => m.currency)]
  .sort((a, b) => b[1].length - a[1].length).map(([currency]) => currency);

/** @type {{title: string, number: boolean, cell: (e: Entry) => Child, order: (a: Entry, b: Entry) => number, group?: (e: Entry) => number, hint?: string}[]} */
const queueColumns = [
  { title: "Rank", number: false, cell: (e) => whole(e.rank), order: (a, b) => a.rank - b.rank },
  { title: "Kind", number: false, cell: (e) => [html("b", {}, e.kind), " ", statusTag(e.status), " ", verdictTag(e.verdict)], order: (a, b) => a.kind.localeCompare(b.kind) },
  { title: "Grade", number: false, cell: (e) => gradeTag(e.grade), order: (a, b) => grades.indexOf(a.grade) - grades.indexOf(b.grade) },
  { title: "Score", number: true, cell: (e) => e.score.toFixed(1), order: (a, b) => b.score - a.score },
  { title: "Size", number: true, cell: (e) => whole(e.size), order: (a, b) => b.size - a.size },
];
if (currencies.length > 0) {
  queueColumns.push({ title: "At risk", hint: atRiskMeaning, number: true,
    cell: (e) => e.money.map((m) => html("div", {}, sentences(roughly(m.atRisk), m.currency))),
    group: (e) => (e.money.length > 0 ? currencies.indexOf(e.money[0].currency) : currencies.length),
    order: (a, b) => (b.money[0]?.atRisk ?? 0) - (a.money[0]?.atRisk ?? 0) });
}

function queuePage() {
  const search = html("input", { type: "search", placeholder: "Account, victim, value, target or ring", "aria-label": "Search" });
  const kinds = choice("Kind", [...new Set(overview.queue.map((e) => e.kind))].sort()), grade = choice("Grade", grades);
  const status = choice("Status", statuses);
  const tally = html("p", { class: "tally", "aria-live": "polite" }), entries = html("div", { class: "entries" }), pane = html("article", { class: "ring" });
  let sortedBy = queueColumns[0], direction = 1, limit = pageSize, current = overview.queue[0], listed = overview.queue;
  const query = () => search.value.trim().toLowerCase();

  /** @param {typeof queueColumns[0]} column */
  const heading = (column) => sortButton(column, column === sortedBy, direction < 0, () => {
    [direction, sortedBy] = [column === sortedBy ? -direction : 1, column];
    refilter();
  });
  /** @param {Entry} entry */
  const row = (entry) => html("a", { class: "entry", href: `#${entry.id}`, "aria-current": entry === current ? "true" : null },
    queueColumns.map((column) => html("span", { class: column.number ? "number" : null }, column.cell(entry))),
    html("span", { class: "why" }, entry.reason));
  const drawList = () => {
    const more = html("button", { class: "more" }, "Show more");
    more.onclick = () => {
      limit += 5 * pageSize;
      drawList();
    };
    entries.replaceChildren(html("div", { class: "columns" }, queueColumns.map(heading)), ...listed.slice(0, limit).map(row), ...(listed.length > limit ? [more] : []));
  };
  /** @param {Entry} entry */
  const open = (entry) => {
    current = entry;
    pane.replaceChildren();
    fill(pane, {}, ringPage(entry, unpack(JSON.parse(detailLines[entry.rank - 1])), query())).scrollTop = 0;
    for (const link of entries.querySelectorAll("a")) {
      if (link.hash === `#${entry.id}`) link.setAttribute("aria-current", "true");
      else link.removeAttribute("aria-current");
    }
  };
  const refilter = () => {
    const wanted = query();
    listed = overview.queue.filter((e) => ["", e.kind].includes(kinds.value) && ["", e.grade].includes(grade.value)
      && ["", e.status].includes(status.value) && (wanted === "" || searchText(e).includes(wanted)))
      .sort((a, b) => (sortedBy.group ? sortedBy.group(a) - sortedBy.group(b) : 0) || direction * sortedBy.order(a, b));
    tally.textContent = sentences(listed.length < overview.queue.length && `${whole(listed.length)} of`, `${count(overview.queue.length, "ring")}.`,
      sortedBy.group !== undefined && currencies.length > 1 && "Sorted within each ring’s main currency.", overflowNote(overview.queue.length, overview.counts.rings, "rings.csv"));
    limit = pageSize;
    drawList();
    entries.scrollTop = 0;
  };
  search.oninput = kinds.onchange = grade.onchange = status.onchange = () => {
    refilter();
    if (listed.length > 0) {
      history.replaceState(null, "", `#${listed[0].id}`);
      open(listed[0]);
    }
  };
  refilter();
  return { open, element: html("div", { class: "split" }, html("div", { class: "queue" }, html("div", { class: "filters" }, search, kinds, grade, overview.counts.runs > 1 && status), tally, entries), pane) };
}

function start() {
  byId("headline").textContent = headline(currencies.length > 1);
  byId("program").textContent = overview.program;
  const queue = overview.counts.rings > 0 ? queuePage() : null, view = byId("view"), tabs = runTabs();
  window.onhashchange = () => {
    const tab = tabs.find(([name]) => `#${name}` === location.hash)?.[0] ?? (queue ? "rings" : "input");
    showTabs(tabs, tab);
    if (queue && tab === "rings") {
      if (!view.contains(queue.element)) view.replaceChildren(queue.element);
      queue.open(overview.queue.find((entry) => `#${entry.id}` === location.hash) ?? overview.queue[0]);
    } else {
      view.replaceChildren(sheets[tab]());
    }
  };
  window.dispatchEvent(new Event("hashchange"));
}

start();
