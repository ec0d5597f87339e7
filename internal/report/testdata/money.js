// Sorts by money, filters by grade and looks for a victim, and writes the ranks that were listed into the title.
{
  const ranks = () => [...document.querySelectorAll(".entry > :first-child")].map((rank) => rank.textContent).join(" ");
  /** @param {string} label @param {string} value @param {string} event */
  const set = (label, value, event) => {
    const control = document.querySelector(`[aria-label="${label}"]`);
    control.value = value;
    control.dispatchEvent(new Event(event));
    return ranks();
  };
  const sort = () => {
    [...document.querySelectorAll(".columns button")].at(-1).click();
    return ranks();
  };
  document.title = [sort(), sort(), set("Grade", "weak", "change"), set("Search", "granny", "input"), document.querySelector("tr.found .id").textContent].join("; ");
}
