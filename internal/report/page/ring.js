// One ring's page.

/** @param {string} line */
function unpack(line) {
  /** @type {PackedDetail} */
  const packed = JSON.parse(line);
  return {
    ...packed,
    members: packed.members.map(([id, role, known, opened, strength, reason, events, eventCount]) =>
      ({ id, role, known, opened, strength, reason, events, eventCount })),
    values: packed.values.map(([field, text, inside, outside, links, expected, first, last, file, line, uses]) =>
      ({ field, text, inside, outside, links, expected, first, last, source: `${file}:${line}`, uses: uses.map(([member, first]) => ({ member, first })) })),
    payments: packed.payments.map(([from, to, times, amount, currency, first, file, line]) =>
      ({ from, to, times, amount, currency, first, source: `${file}:${line}` })),
  };
}

/** @param {Entry} entry @param {Detail} ring @param {string} query */
function ringPage(entry, ring, query) {
  /** @param {string} text */
  const matches = (text) => query !== "" && text.toLowerCase().includes(query);
  /** @param {string} name @param {string} value */
  const fact = (name, value) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  const [a, b, strength, splits] = ring.weakest;
  return [
    html("p", { class: "soft" }, `Rank ${whole(entry.rank)} of ${whole(overview.counts.rings)} · ${entry.kind} · `, identifier(entry.id)),
    html("h2", {}, entry.reason),
    html("dl", { class: "facts" },
      fact("Score", entry.score.toFixed(1)),
      fact("Accounts", whole(entry.size)),
      entry.known > 0 && fact("Known bad", whole(entry.known)),
      ring.valueCount > 0 && fact("Shared values", whole(ring.valueCount)),
      entry.money.length > 0 && fact("Paid by members", entry.money.map((m) => money(m.paid, m.currency)).join(" + "))),
    networkSection(ring, entry.size),
    html("div", { class: "notice" },
      html("p", {}, html("b", {}, "Rule out first. "), ring.honest),
      html("p", {}, html("b", {}, "Weakest link. "), identifier(a), " to ", identifier(b),
        `, of strength ${strength.toFixed(1)}. Unless other ties hold, ${count(splits, "account")} would drop out without it.`)),
    timelineSection(ring),
    ring.values.length > 0 && valuesSection(ring, matches),
    membersSection(entry, ring, matches),
    entry.money.length > 0 && moneySection(entry),
    ring.payments.length > 0 && paymentsSection(ring),
  ];
}

/** @param {number} shown @param {number} total @param {string} file */
function overflowNote(shown, total, file) {
  return shown < total ? ` The first ${whole(shown)} of ${whole(total)} are here; ${file} has them all.` : "";
}

/** @param {Detail} ring @param {(text: string) => boolean} matches */
function valuesSection(ring, matches) {
  const timed = overview.clock !== "";
  const chance = timed ? " “By chance” is how many of a value’s holders would be as close in age as the members who hold it, if accounts took it up at random." : "";
  return section("Shared values", `Many holders outside the ring point to a public place.${chance}${overflowNote(ring.values.length, ring.valueCount, "evidence.csv")}`,
    dataTable(ring.values, [
      { title: "Field", cell: (v) => fieldKey(v.field), style: "tight" },
      { title: "Value", cell: (v) => identifier(v.text), style: ring.values.every((v) => v.text.length <= 22) ? "tight" : undefined },
      { title: "In the ring", cell: (v) => whole(v.inside), style: "number" },
      timed && { title: "By chance", cell: ({ expected }) => (expected === null ? "" : expected < 0.1 ? "< 0.1" : expected.toFixed(1)), style: "number" },
      { title: "Outside", cell: (v) => whole(v.outside), style: "number" },
      timed && { title: "First used", cell: (v) => when(v.first), style: "tight" },
      timed && { title: "Last used", cell: (v) => when(v.last), style: "tight" },
      { title: "First row", cell: (v) => identifier(v.source), style: "tight" },
    ], 10, (v) => matches(v.text)));
}

/** @param {Entry} entry @param {Detail} ring @param {(text: string) => boolean} matches */
function membersSection(entry, ring, matches) {
  const timed = overview.clock !== "";
  const note = "Each with its strongest link. A strength of 4 or less is ordinary; each point more is nearly three times as rare.";
  return section("Members", note + overflowNote(ring.members.length, entry.size, "members.csv"),
    dataTable(ring.members, [
      { title: "Account", cell: (m) => identifier(m.id), style: ring.members.every((m) => m.id.length <= 24) ? "tight" : undefined },
      { title: "Role", cell: (m) => [m.role, " ", m.known && html("span", { class: "tag" }, "known bad")], style: "tight" },
      timed && { title: overview.hasCreated ? "Opened" : "First seen", cell: (m) => when(m.opened), style: "tight" },
      timed && { title: "Events", cell: (m) => whole(m.eventCount), style: "number" },
      { title: "Strength", cell: (m) => (m.strength > 0 ? m.strength.toFixed(1) : ""), style: "number" },
      { title: "Why it is here", cell: (m) => m.reason },
    ], 15, (m) => matches(m.id)));
}

/** @param {Entry} entry */
function moneySection(entry) {
  return section("Money", "All rows of the members, not only the suspect ones. Each row counts once, and currencies are never added together.",
    dataTable(entry.money, [
      { title: "Currency", cell: (m) => m.currency || "not stated" },
      { title: "Spent", cell: (m) => money(m.spent, ""), style: "number" },
      { title: "Sent to outsiders", cell: (m) => money(m.out, ""), style: "number" },
      { title: "Moved between members", cell: (m) => money(m.inside, ""), style: "number" },
      { title: "Received from outsiders", cell: (m) => money(m.in, ""), style: "number" },
    ], 10));
}

/** @param {Detail} ring */
function paymentsSection(ring) {
  return section("Transfers between members", "The largest first.",
    dataTable([...ring.payments].sort((a, b) => (b.amount ?? 0) - (a.amount ?? 0) || b.times - a.times), [
      { title: "From", cell: (p) => identifier(ring.members[p.from].id) },
      { title: "To", cell: (p) => identifier(ring.members[p.to].id) },
      { title: "Times", cell: (p) => whole(p.times), style: "number" },
      ring.payments.some((p) => p.amount !== null) && { title: "Amount", cell: (p) => money(p.amount, p.currency), style: "number" },
      ring.payments.some((p) => p.first !== null) && { title: "First", cell: (p) => when(p.first), style: "tight" },
      { title: "First row", cell: (p) => identifier(p.source), style: "tight" },
    ], 8));
}
