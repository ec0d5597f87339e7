// The pages of an account and of a value.

/** @type {Record<string, string>} */
const statusWords = { member: "Member of", victim: "Likely victim of", lead: "A lead, next to" };

/** @param {Subject} subject */
async function ownVerdicts(subject) {
  /** @type {{verdicts: Verdict[]}} */
  const { verdicts } = await read("verdicts", { ...subject, limit: 2000 });
  return [decisionBar(subject, decided[holding(verdicts, subject)?.decision ?? ""] ?? ""), verdictLog(verdicts)];
}

/** @param {string} id */
async function accountPage(id) {
  /** @type {[Account, Neighbourhood]} */
  const [a, around] = await Promise.all([read("account", { id }), read("neighbours", { id, limit: mostNeighbours })]);
  return html("div", { class: "sheet" },
    html("p", { class: "soft" }, "Account"),
    html("h2", {}, identifier(a.account), " ", a.role !== undefined && roleTag(a.role), " ", a.known && html("span", { class: "tag bad" }, "known bad")),
    await ownVerdicts({ account: a.account }),
    section(a.status === "member" ? "Why it is in a ring" : "Why it is in no ring", "", html("p", {}, a.reason),
      a.ring !== undefined && html("p", {}, `${statusWords[a.status]} `, ringLink(a.ring.ring), `, rank ${whole(a.ring.rank)}: ${a.ring.reason} `, verdictTag(a.ring_verdict ?? ""))),
    a.shared.length > 0 && section("Shared values", sentences("The most private first.", a.more !== undefined && `${whole(a.more)} more ties are left out; ringfinder explain lists them.`),
      dataTable(a.shared, [
        { title: "Field", cell: (s) => fieldKey(s.field), style: "tight" },
        { title: "Value", cell: (s) => [valueLink(s.field, s.fingerprint ?? s.value), s.ignored !== undefined && html("span", { class: "soft" }, ` ignored: ${s.ignored}`)] },
        { title: "Other accounts", cell: (s) => whole(s.other_accounts), style: "number" },
        { title: "Such as", cell: (s) => accountLinks(s.for_example ?? []) },
        { title: "Row", cell: (s) => identifier(s.source ?? ""), style: "tight" },
      ], 15)),
    a.partners.length > 0 && section("Paid or was paid by", "", html("p", {}, accountLinks(a.partners))),
    around.edges.length > 0 && explorerSection("Around it", around, around.nodes[0].ring));
}

/** @param {string[]} ids */
function accountLinks(ids) {
  return ids.map((id, i) => [i > 0 && ", ", accountLink(id)]);
}

/** @param {string} field @param {string} id */
async function valuePage(field, id) {
  /** @type {[GraphNode & {ignored?: string}, Neighbourhood]} */
  const [value, around] = await Promise.all([read("value", { field, id, limit: 1 }), read("neighbours", { field, id, limit: mostNeighbours })]);
  /** @param {number} offset @returns {Promise<[Listing[], Paged]>} */
  const load = (offset) => read("value", { field, id, offset, limit: 25 }).then((list) => [list.accounts, list]);
  return html("div", { class: "sheet" },
    html("p", { class: "soft" }, fieldKey(value.field ?? field)),
    html("h2", {}, identifier(value.id)),
    await ownVerdicts({ field: value.field, value: value.id }),
    value.ignored !== undefined && html("div", { class: "notice" }, `It links nobody in this run: ${value.ignored}.`),
    section(`Held by ${count(value.holders ?? 0, "account")}`, "Members of rings first. Many holders outside a ring point to a public place.", await pagedTable(load, [
      { title: "Account", cell: (l) => accountLink(l.account) },
      { title: "Stands as", cell: (l) => (l.ring ? [`${statusWords[l.status]} `, ringLink(l.ring)] : l.status === "lead" ? "A lead" : "In no ring"), style: "tight" },
      { title: "Why", cell: (l) => l.reason },
    ])),
    explorerSection("Around it", around));
}
