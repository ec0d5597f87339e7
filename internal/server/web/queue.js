// The queue beside the open ring. The server filters and sorts it, and the address holds the filters.

const queueStep = 100;

/** @type {{title: string, number: boolean, sort?: string, hint?: string, cell: (r: QueuedRing) => Child}[]} */
const queueColumns = [
  { title: "Rank", number: false, sort: "rank", cell: (r) => whole(r.rank) },
  { title: "Kind", number: false, sort: "kind", cell: (r) => [html("b", {}, r.kind), " ", statusTag(r.status ?? "unchanged"), " ", verdictTag(r.verdict)] },
  { title: "Grade", number: false, cell: (r) => r.grade !== undefined && gradeTag(r.grade) },
  { title: "Score", number: true, sort: "score", cell: (r) => r.score.toFixed(1) },
  { title: "Size", number: true, sort: "size", cell: (r) => whole(r.size) },
  { title: "At risk", number: true, sort: "at_risk", hint: atRiskMeaning, cell: (r) => r.at_risk?.replace(/^\S+/, (amount) => roughly(Number(amount))) ?? "" },
];

/** @param {URLSearchParams} start the filters */
async function queuePage(start) {
  const filters = Object.fromEntries(["q", "kind", "grade", "status", "verdict", "sort", "reverse"].map((name) => [name, start.get(name) ?? ""]));
  /** @type {Queue} */
  let queue = await read("rings", { ...filters, limit: queueStep });
  const search = html("input", { type: "search", placeholder: "Account, device, card, IP or ring", "aria-label": "Search", "data-key": "/", maxlength: 1000 });
  const inputs = { q: search, kind: choice("Kind", queue.kinds), grade: choice("Grade", grades), status: choice("Status", statuses), verdict: choice("Verdict", ["open", "reopened", "confirmed", "dismissed"]) };
  const tally = html("p", { class: "tally", "aria-live": "polite" }), matches = html("div", { class: "matches" }), entries = html("div", { class: "entries" }), pane = html("article", { class: "ring" });
  let current = "", lists = 0, refreshCase = async () => {};

  // What could be a card number stays out of the browser's history.
  const shareable = () => queryOf({ ...filters, q: /(\d\D?){12}/.test(filters.q) ? "" : filters.q });
  /** @param {typeof queueColumns[0]} column */
  const heading = (column) => {
    const { sort } = column, sorted = (filters.sort || "rank") === sort;
    return sort === undefined ? html("span", { class: "soft" }, column.title) : sortButton(column, sorted, filters.reverse !== "", () => {
      Object.assign(filters, { sort, reverse: sorted && !filters.reverse ? "true" : "" });
      refilter();
    });
  };
  const drawList = () => {
    const columns = queueColumns.filter((column) => column.sort !== "at_risk" || filters.sort === "at_risk" || queue.rings.some((r) => r.at_risk));
    refill(entries, html("div", { class: "columns" }, columns.map(heading)),
      queue.rings.map((r) => html("a", { class: `entry ${r.verdict}`, href: `#${r.ring}${shareable()}`, "aria-current": r.ring === current ? "true" : null },
        columns.map((column) => html("span", { class: column.number ? "number" : null }, column.cell(r))), html("span", { class: "why" }, r.reason))),
      queue.rings.length < queue.total && button("Show more", () => reload(queue.rings.length + queueStep), { class: "more" }));
    const all = overview.counts.rings, { open = 0, reopened = 0 } = queue.verdicts;
    tally.textContent = sentences(queue.total < all && `${whole(queue.total)} of`, `${count(all, "ring")}; ${whole(open + reopened)} to review.`, filters.sort === "at_risk" && "Sorted within each currency.");
    refill(matches, queue.matches.map((node) => html("p", {}, describeNode(node))));
  };
  /** An answer that a later question has overtaken is dropped. @param {number} wanted */
  const reload = async (wanted) => {
    const own = ++lists, rings = [];
    /** @type {Queue} */
    let page;
    do {
      page = await read("rings", { ...filters, offset: rings.length, limit: Math.min(2000, wanted - rings.length) });
      rings.push(...page.rings);
    } while (rings.length < wanted && page.next_offset !== undefined);
    if (own !== lists) return false;
    queue = { ...page, rings };
    drawList();
    return true;
  };
  /** @param {string} id "" is the first in the list */
  const open = async (id) => {
    const own = (current = id || (queue.rings[0]?.ring ?? ""));
    history.replaceState(null, "", `#${own || "rings"}${shareable()}`);
    drawList();
    entries.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    pane.inert = true; // so that a key meant for the new ring cannot decide on the old one
    const loaded = await (own === "" ? Promise.reject(new Error("No ring matches.")) : loadCase(own, filters.q.trim().toLowerCase()))
      .catch((failure) => ({ content: failureNotice(failure), refresh: async () => {} }));
    if (own !== current) return;
    refill(pane, loaded.content).scrollTop = 0;
    [pane.inert, refreshCase] = [false, loaded.refresh];
  };
  const refilter = async () => {
    if (!(await reload(queueStep))) return;
    entries.scrollTop = 0;
    await open("");
  };
  /** @param {number} by */
  const step = async (by) => {
    const at = queue.rings.findIndex((r) => r.ring === current), next = at < 0 ? 0 : at + by;
    if (next === queue.rings.length && next < queue.total) await reload(next + queueStep);
    if (queue.rings[next]) await open(queue.rings[next].ring);
  };
  for (const [name, input] of Object.entries(inputs)) {
    input.value = filters[name];
    input.oninput = () => {
      filters[name] = input.value;
      refilter();
    };
  }
  const element = html("div", { class: "split" }, html("div", { class: "queue" },
    html("div", { class: "filters" }, search, inputs.kind, inputs.grade, overview.counts.runs > 1 && inputs.status, inputs.verdict), tally, matches, entries), pane);
  return { element, open, step, shareable, refresh: () => Promise.all([reload(Math.max(queueStep, queue.rings.length)), refreshCase()]) };
}

/** @param {Error} failure */
function failureNotice(failure) {
  return html("div", { class: "notice problem" }, failure.message);
}
