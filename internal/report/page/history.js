// What changed since the previous run: the alerts, and one ring's history.

const statuses = ["new", "grown", "merged", "unchanged"];

/** Says nothing in a first run, where all rings are new. @param {string} status */
function statusTag(status) {
  return overview.counts.runs > 1 && status !== "unchanged" && html("span", { class: `tag status ${status}` }, status);
}

function changesPage() {
  const { runs, gone } = overview.counts;
  const counts = statuses.map((status) => `${whole(overview.statuses[status] ?? 0)} ${status}`).join(", ");
  return html("div", { class: "sheet" },
    section(`Since run ${whole(runs - 1)}`, sentences(`Rings: ${counts}; ${whole(gone)} no longer listed.`, "A weak ring raises no alert unless known fraud has reached it.",
      overflowNote(overview.alerts.length, overview.counts.alerts, "alerts.csv", "alerts")),
    overview.alerts.length === 0 ? html("p", {}, "Nothing that matters has changed.") : dataTable(overview.alerts, [
      { title: "Rank", cell: (a) => whole(a.rank), style: "number" },
      { title: "Ring", cell: (a) => html("a", { href: `#${a.ring}` }, identifier(a.ring)), style: "tight" },
      { title: "Alert", cell: (a) => html("b", {}, a.kind), style: "tight" },
      { title: "Why", cell: (a) => a.reason },
    ], 100)));
}

/** @param {Entry} entry */
function alertsBox(entry) {
  const own = overview.alerts.filter((alert) => alert.ring === entry.id && alert.kind !== "new");
  return own.length > 0 && html("div", { class: "notice alarm" }, own.map((alert) => html("p", {}, html("b", {}, `Alert: ${alert.kind}. `), alert.reason)));
}

/** @param {Detail} ring */
function historySection({ past }) {
  const largest = Math.max(...past.map((seen) => seen.size));
  return section("History", "The ring in earlier runs, the latest first. Of several runs in a row that changed nothing, only the last is here.",
    dataTable([...past].reverse(), [
      { title: "Run", cell: (seen) => whole(seen.run), style: "number" },
      overview.clock !== "" && { title: "Data up to", cell: (seen) => seen.time.replace("T", " ").replace(/:\d\dZ$/, ""), style: "tight" },
      { title: "Rank", cell: (seen) => whole(seen.rank), style: "number" },
      { title: "Score", cell: (seen) => seen.score.toFixed(1), style: "number" },
      { title: "Grade", cell: (seen) => seen.grade !== "" && gradeTag(seen.grade), style: "tight" },
      { title: "Members", cell: (seen) => [html("span", { class: "gauge", style: `width:${90 * seen.size / largest}px` }), whole(seen.size)], style: "tight" },
      { title: "What changed", cell: (seen) => seen.change ?? (seen.status === "new" ? "First listed." : "Nothing.") },
    ], 8));
}
