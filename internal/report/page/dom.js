// Building blocks. Input values reach the page only as text nodes, never as markup.

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** The run that is shown. The page sets it before it draws. @type {Overview} */
let overview;

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Record<string, string | number | null | undefined>} attributes
 * @param {Child[]} children
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) continue;
    if (name === "style") element.style.cssText = String(value); // a strict content policy refuses the attribute
    else element.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (Array.isArray(child)) fill(element, {}, child);
    else if (child) element.append(child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | null | undefined>} attributes
 * @param {Child[]} children
 */
function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Record<string, string | number | null>} attributes @param {Child[]} children */
function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} text */
function identifier(text) {
  return html("span", { class: "id" }, text);
}

/** How an account is named. The workbench makes it a link. */
const naming = { account: /** @type {(id: string) => HTMLElement} */ (identifier) };

/** @param {string} title @param {string} note @param {Child[]} content */
function section(title, note, ...content) {
  return html("section", {}, html("h3", {}, title), html("p", { class: "soft" }, note), content);
}

/**
 * A table that shows its first rows, and the rest on request.
 * @template Row
 * @param {Row[]} rows
 * @param {(Column<Row> | false)[]} wanted
 * @param {number} first
 * @param {(row: Row) => boolean} [isFound] marks the rows that a search hit
 */
function dataTable(rows, wanted, first, isFound = () => false) {
  const columns = wanted.filter((column) => column !== false);
  const body = html("tbody", {});
  const more = html("button", { class: "more" }, `Show all ${whole(rows.length)}`);
  /** @param {Row[]} shown */
  const show = (shown) => {
    body.replaceChildren(...shown.map((row) =>
      html("tr", { class: isFound(row) ? "found" : null }, columns.map((c) => html("td", { class: c.style }, c.cell(row))))));
    if (shown.length === rows.length) more.remove();
  };
  const head = html("thead", {}, html("tr", {}, columns.map((c) => html("th", { class: c.style }, c.title))));
  const box = html("div", {}, html("table", {}, head, body), more);
  more.onclick = () => show(rows);
  show(rows.filter((row, i) => i < first || isFound(row)));
  return box;
}

const wholeFormat = new Intl.NumberFormat("en");
const moneyFormat = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const roughFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} n */
function whole(n) {
  return wholeFormat.format(Math.round(n));
}

/** @param {number} n @param {string} noun */
function count(n, noun) {
  return `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {number | null} amount @param {string} currency */
function money(amount, currency) {
  if (amount === null) return "";
  const tiny = amount !== 0 && Math.abs(amount) < 0.1;
  return `${tiny ? amount.toPrecision(3) : moneyFormat.format(amount)} ${currency}`.trim();
}

/** An amount in few letters. @param {number} amount */
function roughly(amount) {
  return Math.abs(amount) >= 10 && Math.abs(amount) < 1e6 ? whole(amount) : roughFormat.format(amount);
}

/** @param {Time} time @param {boolean} [withClock] */
function when(time, withClock = true) {
  if (time === null) return "";
  if (overview.clock === "steps") return `step ${time / 1000}`;
  return new Date(time).toISOString().slice(0, withClock ? 16 : 10).replace("T", " ");
}

/** @param {number} length */
function duration(length) {
  if (overview.clock === "steps") return count(length / 1000, "step");
  const [size, unit] = /** @type {const} */ ([[86400e3, "days"], [3600e3, "h"], [60e3, "min"]]).find(([size]) => length >= 2 * size) ?? [1000, "s"];
  return `${whole(length / size)} ${unit}`;
}

function utcNote() {
  return overview.clock === "calendar" && "Times are UTC.";
}

/** @param {(string | false)[]} parts */
function sentences(...parts) {
  return parts.filter(Boolean).join(" ");
}

/** @param {number} shown @param {number} total @param {string} file @param {string} [things] */
function overflowNote(shown, total, file, things = "") {
  return shown < total && sentences(`The first ${whole(shown)} of ${whole(total)}`, things, `are here; ${file} has them all.`);
}

/** @template Item, Key @param {Item[]} items @param {(item: Item) => Key} keyOf */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** @param {string} role */
function roleTag(role) {
  return html("span", { class: `tag ${role}` }, role === "victim" ? "likely victim" : role);
}

/** @param {string} grade */
function gradeTag(grade) {
  return html("span", { class: `tag ${grade}` }, grade);
}

/** @param {string} verdict */
function verdictTag(verdict) {
  return !["", "open"].includes(verdict) && html("span", { class: `tag verdict ${verdict}` }, verdict);
}

/** @type {Record<string, string>} */
const clueWords = {
  shared: "equal identifiers", near: "identifiers that are alike", transfers: "who paid or referred whom", bursts: "a burst of sign-ups",
  lockstep: "the same targets at the same times", cycles: "money that comes back", mules: "money passed on", flowscope: "money passed on in bulk",
  fans: "many paying one, or one many", split: "one payment in many pieces", fraudar: "many accounts on few targets",
  dcube: "dense blocks of account, target and day", kcore: "a tight core of payments", sweep: "the group around a known account",
  signals: "what sets single accounts apart", attributes: "attributes that are oddly alike",
};

/** Each in words, and by the name that --only takes. @param {string[]} clues */
function clueList(clues) {
  return clues.map((clue, i) => [i > 0 && "; ", clueWords[clue] ?? "", " (", identifier(clue), ")"]);
}

// Okabe and Ito's colours, which most colour-blind readers can tell apart.
const palette = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#7b5ab5", "#8c6d31", "#9aa300"];
const ink = "var(--member)", paper = "var(--paper)", knownColour = "var(--bad)";

/** A field of near values, such as "ip subnet", has the colour of its base. @param {string} field */
function fieldColour(field) {
  const names = overview.fields.map((f) => f.name);
  return palette[Math.max(0, names.indexOf(names.includes(field) ? field : field.replace(/ \S+$/, ""))) % palette.length];
}

/** @param {string} field */
function fieldKey(field) {
  return html("span", {}, html("span", { class: "dot", style: `background:${fieldColour(field)}` }), field);
}

/** @param {string} text @param {SVGElement} mark drawn around the origin */
function legendKey(text, mark) {
  return html("span", {}, svg("svg", { viewBox: "-8 -6 16 12" }, mark), text);
}
