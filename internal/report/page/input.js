// The pages beside the queue: what was read, and the leads.

function noticeBox() {
  const notes = [overview.thin, ...overview.warnings].filter((note) => note !== "");
  return notes.length > 0 && html("div", { class: "notice" }, notes.map((note) => html("p", {}, note)));
}

function inputPage() {
  const ignored = overview.fields.flatMap((field) => field.ignored.map((value) => ({ field: field.name, ...value })));
  const hubs = overview.fields.flatMap((field) => field.hubs.slice(0, 5).map((value) => ({ field: field.name, ...value })));
  /** @type {Column<{field: string, value: string, accounts: number}>[]} */
  const valueColumns = [
    { title: "Field", cell: (v) => fieldKey(v.field), style: "tight" },
    { title: "Value", cell: (v) => identifier(v.value) },
    { title: "Accounts", cell: (v) => whole(v.accounts), style: "number" },
  ];
  return html("div", { class: "sheet" }, noticeBox(),
    overview.only !== undefined && section("Clues used", "This run was held to these clues, so rings that only others would show are missing.", html("p", {}, clueList(overview.only), ".")),
    overview.caps !== undefined && section("Searches cut short", "These limits keep a run quick. Where one was reached, a ring may be missing or incomplete.",
      dataTable(overview.caps, [
        { title: "Clue", cell: (cap) => identifier(cap.clue), style: "tight" },
        { title: "Limit", cell: (cap) => cap.limit },
        { title: "Times", cell: (cap) => whole(cap.cut), style: "number" },
        { title: "What happened", cell: (cap) => cap.text },
      ], 20)),
    section("Tables", "run.json holds each file’s hash and every option of the run.",
      dataTable(overview.inputs, [
        { title: "File", cell: (t) => identifier(t.name) },
        { title: "Rows", cell: (t) => whole(t.rows), style: "number" },
        { title: "Columns, by role", cell: (t) => t.roles.map(([role, ...columns]) => html("div", {}, html("span", { class: "soft" }, `${role}: `), columns.join(", "))) },
        { title: "Roles were", cell: (t) => (t.guessed ? "guessed" : "given") },
        { title: "Not used", cell: (t) => t.unused.join(", ") },
      ], 50)),
    overview.fields.length > 0 && section("Identifiers", "Columns that hold the same sort of value are one field.",
      dataTable(overview.fields, [
        { title: "Field", cell: (f) => fieldKey(f.name), style: "tight" },
        { title: "Read as", cell: (f) => f.kind },
        { title: "Values", cell: (f) => whole(f.values), style: "number" },
        { title: "Shared", cell: (f) => whole(f.shared_values), style: "number" },
        { title: "Hubs", cell: (f) => whole(f.hub_count), style: "number" },
        { title: "Ignored", cell: (f) => whole(f.ignored_count), style: "number" },
        { title: "From", cell: (f) => f.columns.join(", ") },
      ], 64)),
    ignored.length > 0 && section("Ignored values", "These link nobody. The busiest of each field are listed.",
      dataTable(ignored, [...valueColumns, { title: "Why", cell: (v) => v.why }], 20)),
    hubs.length > 0 && section("Busiest hubs",
      `A value with ${overview.hubSize} accounts or more links only those that crowd onto it in a short time. Put harmless ones on an allow list.`,
      dataTable(hubs, valueColumns, 20)));
}

function leadsPage() {
  const note = "Accounts in no ring whose ties are unusual, strongest first. Most are honest: use them to widen a case, not to open one.";
  return html("div", { class: "sheet" },
    section("Leads", sentences(note, overflowNote(overview.leads.length, overview.counts.leads, "leads.csv")),
      dataTable(overview.leads, [
        { title: "Rank", cell: (lead) => whole(lead.rank), style: "number" },
        { title: "Account", cell: (lead) => naming.account(lead.account), style: "tight" },
        { title: "Why", cell: (lead) => lead.reason },
        { title: "Next to", style: "tight", cell: ({ ring, ringId }) => ringId !== "" && html("a", { href: `#${ringId}` }, `ring ${whole(ring)}`) },
      ], 50)));
}
