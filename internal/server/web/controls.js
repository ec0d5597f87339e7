// Buttons, links, questions and messages.

/** @param {HTMLElement} element @param {Child[]} children */
function refill(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

/** @param {Child[]} content */
function tell(...content) {
  const box = refill(byId("message"), content), shown = box.firstChild;
  box.className = "";
  setTimeout(() => box.className === "" && box.firstChild === shown && box.replaceChildren(), 6000);
}

/** A failure stays until it is closed. @param {unknown} failure */
function tellFailure(failure) {
  const box = byId("message");
  refill(box, failure instanceof Error ? failure.message : String(failure), button("Close", () => box.replaceChildren())).className = "failed";
}

/** It takes no second press while it works. @param {string} title @param {() => unknown} press @param {Record<string, string>} [attributes] */
function button(title, press, attributes = {}) {
  const element = html("button", { class: "act-on", type: "button", ...attributes }, title);
  let working = false;
  element.onclick = async () => {
    if (working) return;
    try {
      working = true;
      await press();
    } finally {
      working = false;
    }
  };
  return element;
}

/** @param {string} title @param {Child[]} content */
function openDialog(title, ...content) {
  const dialog = html("dialog", { "aria-label": title }, html("h3", {}, title), content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {string} title @param {string} note @param {string} [type] @returns {Promise<string>} */
function ask(title, note, type = "text") {
  const input = html("input", { class: "field grow", type, required: "", pattern: ".*\\S.*", "aria-label": title });
  const form = html("form", { class: "line" }, input, html("button", { class: "act-on main" }, "Go on"));
  const dialog = openDialog(title, html("p", { class: "soft" }, note), form);
  return new Promise((resolve, reject) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      resolve(input.value.trim());
      dialog.close();
    };
    dialog.onclose = () => reject(new Error(`Nothing was done, for want of ${title.toLowerCase()}.`));
  });
}

/** @param {string} id */
function accountLink(id) {
  return html("a", { class: "id", href: `#account${queryOf({ id })}` }, id);
}

/** @param {string} field @param {string} id */
function valueLink(field, id) {
  return html("a", { class: "id", href: `#value${queryOf({ field, id })}` }, id);
}

/** @param {string} id */
function ringLink(id) {
  return html("a", { class: "id", href: `#${id}` }, id);
}

/** @param {GraphNode} node */
function describeNode({ id, field, holders = 0, ring, status, known, near }) {
  if (near) return [fieldKey(field ?? ""), " ", identifier(`≈ ${id}`), ", values that are alike"];
  if (field) return [fieldKey(field), " ", valueLink(field, id), `, held by ${count(holders, "account")}`];
  const standing = ring ? ["in ", ringLink(ring)] : status === "victim" ? "a likely victim" : status === "lead" ? "a lead" : "in no ring";
  return ["account ", accountLink(id), ", ", standing, known === true && ", known bad"];
}

/**
 * A table whose rows come from the server, a page at a time.
 * @template Row
 * @param {(offset: number) => Promise<[Row[], Paged]>} load
 * @param {(Column<Row> | false)[]} columns
 */
async function pagedTable(load, columns) {
  const box = html("div", {});
  /** @param {number} offset @param {number} step @returns {Promise<void>} */
  const show = async (offset, step) => {
    const [rows, { total, next_offset: next }] = await load(offset);
    step ||= rows.length;
    refill(box, total === 0 ? html("p", {}, "None.") : dataTable(rows, columns, rows.length), rows.length < total && html("div", { class: "line small" },
      html("span", { class: "soft" }, `${whole(offset + 1)} to ${whole(offset + rows.length)} of ${whole(total)}`),
      offset > 0 && button("Previous", () => show(offset - step, step)), next !== undefined && button("Next", () => show(next, step))));
  };
  await show(0, 0);
  return box;
}

/** @param {string} [ring] by default the whole run */
function exportMenu(ring = "") {
  const files = [["Workbook", "xlsx", ""], ["Rings (CSV)", "csv", "rings"], ["Members (CSV)", "csv", "members"], ["Evidence (CSV)", "csv", "evidence"], ["Graph (GraphML)", "graphml", ""]];
  const menu = html("select", { class: "field", "aria-label": ring ? "Export the ring" : "Export the run" }, html("option", {}, "Export…"), files.map(([title]) => html("option", {}, title)));
  menu.onchange = () => {
    const [, format, table] = files[menu.selectedIndex - 1];
    menu.selectedIndex = 0;
    return download({ ring, format, table }, `${ring || shownRun}${table && `-${table}`}.${format}`);
  };
  return menu;
}
