// Uses the page as an analyst would, and writes what it saw into the title.
{
  /** @param {string} selector @returns {string} */
  const text = (selector) => document.querySelector(selector)?.textContent ?? "";
  /** @type {string[]} */
  const seen = [`listed ${document.querySelectorAll(".entry").length}`];
  const size = [...document.querySelectorAll(".columns button")].find((button) => button.textContent === "Size");
  size.click();
  seen.push(`largest ${text(".entry .why").split(" ")[0]}`);
  const search = document.querySelector("input");
  search.value = "R7777-1";
  search.dispatchEvent(new Event("input"));
  seen.push(text(".tally"), `found ${text("tr.found .id")}`);
  for (const hash of ["#leads", "#input"]) {
    location.hash = hash;
    window.dispatchEvent(new Event("hashchange"));
    seen.push(text("main h3"));
  }
  document.title = seen.join("; ");
}
