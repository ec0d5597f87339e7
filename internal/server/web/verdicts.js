// Making, showing and undoing verdicts.

/** @type {Record<string, string>} */
const decided = { confirm: "confirmed", dismiss: "dismissed", harmless: "harmless", note: "noted" };

/** Notes that are not yet stored, by subject, so that moving about loses none. @type {Map<string, string>} */
const drafts = new Map();

async function analyst() {
  return localStorage.getItem("analyst") ?? askAnalyst();
}

async function askAnalyst() {
  const name = await ask("Your name", "It is stored with each verdict that you make.");
  localStorage.setItem("analyst", name);
  showSettings();
  return name;
}

/** @param {Subject} subject */
function subjectLink({ ring = "", account, field, value = "" }) {
  return field ? [`${field} `, valueLink(field, value)] : account ? ["account ", accountLink(account)] : ["ring ", ringLink(ring)];
}

/** @param {Subject} subject @param {string} decision @param {string} [note] */
async function decide(subject, decision, note = "") {
  /** @type {Verdict} */
  const verdict = await send(`verdicts${queryOf({ run: shownRun })}`, { ...subject, decision, note, by: await analyst() });
  if (note !== "") drafts.delete(JSON.stringify(subject));
  tell(html("span", {}, "Stored: ", subjectLink(verdict), ` ${decided[decision]}.`), button("Undo", () => undo(verdict), { "data-key": "u" }));
  await refreshVerdicts();
}

/** @param {Verdict} verdict */
async function undo(verdict) {
  await send(`verdicts/${verdict.id}/undo${queryOf({ run: shownRun })}`, { by: await analyst() });
  tell("Undone.");
  await refreshVerdicts();
}

/** The decision that holds. @param {Verdict[]} verdicts the latest first @param {Subject} subject */
function holding(verdicts, { account, field, value }) {
  return verdicts.find((v) => v.decision !== "note" && !v.undone_by && v.account === account && v.field === field && v.value === value);
}

/** The buttons of a page's own subject. @param {Subject} subject @param {string} standing @param {Child[]} more */
function decisionBar(subject, standing, ...more) {
  const key = JSON.stringify(subject);
  const note = html("input", { class: "field grow", placeholder: "Note, alone or with a verdict", "aria-label": "Note", maxlength: 10000, "data-key": "n", value: drafts.get(key) });
  /** @param {string} decision */
  const store = (decision) => decide(subject, decision, note.value.trim());
  const add = button("Add note", () => (note.value.trim() === "" ? note.focus() : store("note")));
  note.oninput = () => drafts.set(key, note.value);
  note.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) add.click();
  };
  const choices = subject.field ? [["Mark harmless", "harmless"]] : [["Confirm", "confirm"], ["Dismiss", "dismiss"]];
  return html("div", { class: "decide line" }, verdictTag(standing),
    choices.map(([title, decision]) => decided[decision] !== standing && button(title, () => store(decision), { "data-key": decision[0] })), note, add, more);
}

/** The buttons of a row in a table. @param {Subject} subject @param {Verdict[]} verdicts @param {string} [known] a decision too old to be among them */
function rowVerdict(subject, verdicts, known) {
  const verdict = holding(verdicts, subject);
  if (verdict) return [verdictTag(decided[verdict.decision]), button("Undo", () => undo(verdict))];
  if (known) return verdictTag(decided[known]);
  return subject.field ? button("Harmless", () => decide(subject, "harmless"))
    : [button("Confirm", () => decide(subject, "confirm")), button("Dismiss", () => decide(subject, "dismiss"))];
}

/** @param {Verdict} verdict */
function madeAt({ at }) {
  return `${at.slice(0, 16).replace("T", " ")} UTC`;
}

/** @param {Verdict} verdict */
function undoCell(verdict) {
  return verdict.undone_by ? html("span", { class: "soft" }, `undone by ${verdict.undone_by}`) : button("Undo", () => undo(verdict));
}

/** @param {Verdict[]} verdicts */
function verdictLog(verdicts) {
  const lines = verdicts.map((v) => html("p", { class: "small" },
    html("span", { class: v.undone_by ? "undone" : null }, html("span", { class: "soft" }, `${madeAt(v)}, ${v.by}: `), subjectLink(v), ` ${decided[v.decision]}. `, v.note !== undefined && html("b", {}, v.note)),
    " ", undoCell(v)));
  return html("div", { class: "log" }, lines.slice(0, 3), lines.length > 3 && html("details", {}, html("summary", {}, `${whole(lines.length - 3)} earlier`), lines.slice(3)));
}

async function verdictsPage() {
  /** @param {number} offset @returns {Promise<[Verdict[], Paged]>} */
  const load = (offset) => read("verdicts", { offset }).then((list) => [list.verdicts, list]);
  return html("div", { class: "sheet" },
    section("Verdicts", "The latest first. The next run takes what was confirmed as known, and what was dismissed one by one or marked harmless as allowed.",
      await pagedTable(load, [
        { title: "When", cell: madeAt, style: "tight" },
        { title: "Who", cell: (v) => v.by },
        { title: "About", cell: subjectLink },
        { title: "Verdict", cell: (v) => html("span", { class: v.undone_by ? "undone" : null }, verdictTag(decided[v.decision])), style: "tight" },
        { title: "Note", cell: (v) => v.note ?? "" },
        { title: "", cell: undoCell, style: "tight" },
      ])));
}
