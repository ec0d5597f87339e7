// A ring's page in the workbench: the report's, with verdicts, a graph to explore, and the rows behind the evidence.

/** The server's graph has equal values only. @param {Neighbourhood} graph @param {Detail} ring */
function withNearValues(graph, ring) {
  const places = new Map(graph.nodes.flatMap((node, u) => (node.field ? [] : [[node.id, u]])));
  for (const { field, text, near, uses } of ring.values.filter((value) => value.near).slice(0, mostDrawnValues)) {
    const holders = uses.flatMap((use) => places.get(ring.members[use.member].id) ?? []);
    if (holders.length > 0) graph.nodes.push({ id: text, field, near });
    for (const holder of holders) graph.edges.push([holder, graph.nodes.length - 1]);
  }
  return graph;
}

/** @param {string} path the ring's */
async function evidenceSection(path) {
  /** @param {number} offset @returns {Promise<[(Fact & {place: number})[], Paged]>} */
  const load = (offset) => read(`${path}/evidence`, { offset, limit: 12 })
    .then((list) => [list.facts.map((/** @type {Fact} */ fact, /** @type {number} */ i) => ({ ...fact, place: offset + i })), list]);
  /** @param {Fact & {place: number}} fact */
  const source = ({ file, line, place }) => {
    const show = button(`${file}:${line}`, async () => {
      /** @type {{cells: {column: string, value: string}[]}} */
      const { cells } = await read(`${path}/evidence/${place}/row`);
      show.replaceWith(identifier(`${file}:${line}`), html("dl", { class: "cells" }, cells.map((c) => [html("dt", {}, c.column), html("dd", {}, identifier(c.value))])));
    }, { title: "Show this row" });
    return file !== "" && show;
  };
  return section("Evidence", "Each fact, and the first input row that shows it. Choose a row to read it from its file.", await pagedTable(load, [
    { title: "Fact", cell: (f) => f.fact, style: "tight" },
    { title: "Account", cell: (f) => identifier(f.account) },
    { title: "What", cell: (f) => [f.field !== undefined && `${f.field} `, identifier(f.value ?? f.counterparty ?? ""), f.amount !== undefined && `, ${f.amount}`] },
    { title: "Row", cell: source },
  ]));
}

/** Loads a ring, and returns what draws it with the verdicts as they are. @param {string} id @param {string} query */
async function loadCase(id, query) {
  const path = `rings/${encodeURIComponent(id)}`;
  /** @type {[{entry: Entry, detail: PackedDetail}, Neighbourhood, RingDetail, HTMLElement]} */
  const [{ entry, detail }, graph, first, evidence] = await Promise.all([read(`${path}/page`), read(`${path}/graph`), read(path), evidenceSection(path)]);
  const ring = unpack(detail);
  // The report has card numbers masked, and the server knows them by their fingerprints, which add to the mask.
  ring.members.forEach((member, m) => {
    if (first.members[m]?.account.startsWith(`${member.id}~`)) member.id = first.members[m].account;
  });
  /** @param {{field: string, text: string}} value */
  const subjectOf = ({ field, text }) => {
    const masked = graph.nodes.filter((node) => node.field === field && !node.near && node.id.startsWith(`${text}~`));
    return { ring: id, field, value: masked.length === 1 ? masked[0].id : text };
  };

  // Only these parts are drawn again after a verdict, so that the reader keeps their place.
  /** @type {(() => void)[]} */
  const redraws = [];
  let now = first;
  /** @param {"div" | "span"} tag @param {() => Child} content */
  const live = (tag, content) => {
    const element = html(tag, { style: "display:contents" }, content());
    redraws.push(() => refill(element, content()));
    return element;
  };
  const content = ringPage(entry, ring, query, {
    bar: live("div", () => [decisionBar({ ring: id }, now.verdict, exportMenu(id)),
      now.reopened !== undefined && html("div", { class: "notice alarm" }, html("b", {}, "Reopened. "), now.reopened), verdictLog(now.verdicts)]),
    network: explorerSection("How the accounts connect", withNearValues(graph, ring), id),
    valueName: (value) => valueLink(value.field, subjectOf(value).value),
    valueVerdict: (value) => live("span", () => rowVerdict(subjectOf(value), now.verdicts)),
    memberVerdict: (account) => live("span", () => rowVerdict({ ring: id, account }, now.verdicts, now.members.find((m) => m.account === account)?.verdict)),
  });
  const refresh = async () => {
    now = await read(path);
    for (const redraw of redraws) redraw();
  };
  return { content: [content, evidence], refresh };
}
