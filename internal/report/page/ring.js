// One ring's page.

/** @param {PackedDetail} packed */
function unpack(packed) {
  const { values = [], payments = [], parties = [], trail = [], victims = [], waves = [], alike = [], findings = [], clues = [], past = [], joined = [], totals } = packed;
  /** @type {Party[]} */
  const cast = parties.map(([id, role, , known], i) => ({ key: String(i), role, known, accounts: new Set([{ id }]) }));
  return {
    ...packed, findings, clues, past,
    totals: { values: totals[0], payments: totals[1], trail: totals[2], victims: totals[3], waves: totals[4] },
    members: packed.members.map(([id, role, known, opened, strength, reason, events, eventCount], i) =>
      ({ id, role, known, opened, strength, reason, events, eventCount, joined: joined.includes(i) })),
    values: values.map(([field, text, near, inside, outside, links, expected, first, last, file, line, uses]) =>
      ({ field, text, near, inside, outside, links, expected, first, last, source: `${file}:${line}`, uses: uses.map(([member, first]) => ({ member, first })) })),
    payments: payments.map(([from, to, times, amount, currency, first, file, line]) =>
      ({ from, to, times, amount, currency, first, source: `${file}:${line}` })),
    onTrail: new Set(parties.map(([, , member]) => member)),
    trail: trail.map(([from, to, amount, currency, time, file, line]) =>
      ({ from: cast[from], to: cast[to], times: 1, amount, currency, first: time, last: time, source: `${file}:${line}` })),
    victims: victims.map(([id, reason, times, amount, currency, first, file, line]) => ({ id, reason, times, amount, currency, first, source: `${file}:${line}` })),
    waves: waves.map(([field, target, timed, members, outside, actCount, first, last, file, line, acts]) =>
      ({ field, target, timed, members, outside, actCount, first, last, source: `${file}:${line}`, acts: acts.map(([member, time]) => ({ member, time })) })),
    alike: alike.map(([attribute, value, size, share, file, line, members]) => ({ attribute, value, size, share, members, source: `${file}:${line}` })),
  };
}

const atRiskMeaning = "Money at risk is what victims paid in plus what members paid from anything but the ring’s own money: a sum passed on counts once.";

/** @param {Entry} entry @param {Detail} ring @param {string} query @param {Tools} [tools] */
function ringPage(entry, ring, query, tools) {
  /** @type {Matcher} */
  const matches = (text) => query !== "" && text.toLowerCase().includes(query);
  const { [ring.leading]: leading, ...others } = {
    trail: trailSections(ring, matches),
    waves: waveSections(ring, true, matches),
    block: waveSections(ring, false, matches),
    network: [tools?.network ?? networkSection(ring, entry.size), ring.values.length > 0 && valuesSection(ring, matches, tools)],
  };
  return [
    html("p", { class: "soft" }, `Rank ${whole(entry.rank)} of ${whole(overview.counts.rings)} · ${entry.kind} · `, identifier(entry.id), " ", statusTag(entry.status), " ", !tools && verdictTag(entry.verdict)),
    html("h2", {}, entry.reason),
    tools?.bar ?? null,
    summary(entry, ring),
    alertsBox(entry),
    doubts(ring),
    ring.past.length > 0 && historySection(ring),
    leading,
    Object.values(others),
    timelineSection(ring),
    membersSection(entry, ring, matches, tools),
    ring.victims.length > 0 && victimsSection(ring, matches),
    ring.alike.length > 0 && alikeSection(entry, ring),
    entry.money.length > 0 && moneySection(entry),
    hasTransfersOffTrail(ring) && paymentsSection(ring),
  ];
}

/** @param {Entry} entry @param {Detail} ring */
function summary(entry, ring) {
  /** @param {string} name @param {Child} value */
  const fact = (name, value) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  return html("div", { class: "summary" },
    html("dl", { class: "facts" },
      fact("Grade", gradeTag(entry.grade)),
      entry.money.length > 0 && fact("Money at risk", entry.money.map((m) => html("div", {}, money(m.atRisk, m.currency)))),
      fact("Score", entry.score.toFixed(1)),
      fact("Members", whole(entry.size)),
      entry.known > 0 && fact("Known bad", whole(entry.known)),
      ring.victimCount > 0 && fact("Likely victims", whole(ring.victimCount)),
      ring.totals.values > 0 && fact("Shared values", whole(ring.totals.values))),
    entry.money.length > 0 && html("p", { class: "soft" }, atRiskMeaning),
    ring.clues.length > 0 && html("p", {}, html("b", {}, "Found by "), clueList(ring.clues), "."),
    ring.findings.length > 0 && [html("p", {}, html("b", {}, "Also against it")), html("ul", {}, ring.findings.map((finding) => html("li", {}, finding)))]);
}

/** @param {Detail} ring */
function doubts({ honest, weakest: [words, strength] }) {
  return html("div", { class: "notice" },
    html("p", {}, html("b", {}, "Rule out first. "), honest),
    words !== "" && html("p", {}, html("b", {}, "Weakest link. "),
      sentences(words, strength > 0 ? `Its strength is ${strength.toFixed(1)}; 4 or less is ordinary.` : "Such a tie would be ordinary between strangers.")));
}

/** @param {{text: string, near: string}} value */
function valueText({ text, near }) {
  return near ? `≈ ${text}` : text;
}

/** @param {Detail} ring @param {Matcher} matches @param {Tools} [tools] */
function valuesSection(ring, matches, tools) {
  const timed = overview.clock !== "";
  const chance = timed && "“By chance” is how many of a value’s holders would be as close in age as the members who hold it, if accounts took it up at random.";
  const near = ring.values.some((v) => v.near) && "≈ marks values that are alike, not equal.";
  return section("Shared values", sentences("Many holders outside the ring point to a public place.", near, chance, overflowNote(ring.values.length, ring.totals.values, "evidence.csv")),
    dataTable(ring.values, [
      { title: "Field", cell: (v) => fieldKey(v.field), style: "tight" },
      { title: "Value", cell: (v) => [tools && !v.near ? tools.valueName(v) : identifier(valueText(v)), v.near && [" ", html("span", { class: "tag" }, "alike")]], style: ring.values.every((v) => v.text.length <= 22) ? "tight" : undefined },
      { title: "In the ring", cell: (v) => whole(v.inside), style: "number" },
      timed && { title: "By chance", cell: ({ expected }) => (expected === null ? "" : expected < 0.1 ? "< 0.1" : expected.toFixed(1)), style: "number" },
      { title: "Outside", cell: (v) => whole(v.outside), style: "number" },
      timed && { title: "First used", cell: (v) => when(v.first, !tools), style: "tight" },
      timed && { title: "Last used", cell: (v) => when(v.last, !tools), style: "tight" },
      tools ? { title: "Verdict", cell: (v) => !v.near && tools.valueVerdict(v) } : { title: "First row", cell: (v) => identifier(v.source), style: "tight" },
    ], 10, (v) => matches(v.text)));
}

/** @param {Entry} entry @param {Detail} ring @param {Matcher} matches @param {Tools} [tools] */
function membersSection(entry, ring, matches, tools) {
  const timed = overview.clock !== "";
  const note = "Each with its strongest link. A strength of 4 or less is ordinary; each point more is nearly three times as rare.";
  return section("Members", sentences(note, overflowNote(ring.members.length, entry.size, "members.csv")),
    dataTable(ring.members, [
      { title: "Account", cell: (m) => naming.account(m.id), style: ring.members.every((m) => m.id.length <= 24) ? "tight" : undefined },
      { title: "Role", cell: (m) => [roleTag(m.role), " ", m.known && html("span", { class: "tag bad" }, "known bad"), " ", m.joined && html("span", { class: "tag status" }, "joined")], style: "tight" },
      timed && { title: overview.hasCreated ? "Opened" : "First seen", cell: (m) => when(m.opened), style: "tight" },
      timed && !tools && { title: "Events", cell: (m) => whole(m.eventCount), style: "number" },
      { title: "Strength", cell: (m) => (m.strength > 0 ? m.strength.toFixed(1) : ""), style: "number" },
      ring.alike.length > 0 && { title: "Alike in", cell: (m) => ring.alike.filter((a) => a.members.includes(ring.members.indexOf(m))).map((a) => a.attribute).join(", ") },
      { title: "Why it is here", cell: (m) => m.reason },
      tools !== undefined && { title: "Verdict", cell: (m) => tools.memberVerdict(m.id) },
    ], 15, (m) => matches(m.id)));
}

/** @param {Entry} entry */
function moneySection(entry) {
  return section("Money", "But for the money at risk in a pattern, these are all rows of the members, not only the suspect ones. Each row counts once, and currencies are never added together.",
    dataTable(entry.money, [
      { title: "Currency", cell: (m) => m.currency || "not stated" },
      { title: "At risk", cell: (m) => money(m.atRisk, ""), style: "number" },
      { title: "Spent", cell: (m) => money(m.spent, ""), style: "number" },
      { title: "Sent to outsiders", cell: (m) => money(m.out, ""), style: "number" },
      { title: "Moved between members", cell: (m) => money(m.inside, ""), style: "number" },
      { title: "Received from outsiders", cell: (m) => money(m.in, ""), style: "number" },
    ], 10));
}

/** @param {Entry} entry @param {Detail} ring */
function alikeSection(entry, ring) {
  return section("Alike", "Traits that oddly many members have, one by one or all at once. They link nobody.",
    dataTable(ring.alike, [
      { title: "Attribute", cell: (a) => a.attribute },
      { title: "Value", cell: (a) => identifier(a.value) },
      { title: "Members", cell: (a) => `${whole(a.size)} of ${whole(entry.size)}`, style: "number" },
      { title: "Other accounts", cell: (a) => (a.share < 0.01 ? "< 1%" : `${whole(100 * a.share)}%`), style: "number" },
      { title: "A row", cell: (a) => identifier(a.source), style: "tight" },
    ], 10));
}

/** @param {Paid[]} rows @returns {(Column<Paid> | false)[]} */
function paymentColumns(rows) {
  return [
    { title: "Payments", cell: (p) => whole(p.times), style: "number" },
    rows.some((p) => p.amount !== null) && { title: "Amount", cell: (p) => money(p.amount, p.currency), style: "number" },
    rows.some((p) => p.first !== null) && { title: "First", cell: (p) => when(p.first), style: "tight" },
    { title: "First row", cell: (p) => identifier(p.source), style: "tight" },
  ];
}

/** @param {Detail} ring */
function hasTransfersOffTrail({ payments, trail }) {
  return payments.reduce((sum, p) => sum + p.times, 0) > trail.filter((step) => isMember(step.from) && isMember(step.to)).length;
}

/** @param {Detail} ring */
function paymentsSection({ payments, members, totals }) {
  const largestFirst = [...payments].sort((a, b) => a.currency.localeCompare(b.currency) || (b.amount ?? 0) - (a.amount ?? 0) || b.times - a.times);
  return section("Transfers between members", sentences("All of them, suspect or not; the largest of each currency first.", overflowNote(payments.length, totals.payments, "evidence.csv")),
    dataTable(largestFirst, [
      { title: "From", cell: (p) => naming.account(members[p.from].id) },
      { title: "To", cell: (p) => naming.account(members[p.to].id) },
      ...paymentColumns(payments),
    ], 8));
}
