// A ring's timeline: one row for each member, oldest first.

/** Round times from low to high, with their labels. @param {number} low @param {number} high */
function timeTicks(low, high) {
  const minute = 60e3, hour = 60 * minute, day = 24 * hour, rough = (high - low) / 7;
  /** @type {{time: number, label: string}[]} */
  const ticks = [];
  if (overview.clock === "calendar" && rough > 14 * day) {
    const months = [1, 2, 3, 6, 12, 24, 60, 120, 600, 12000].find((n) => n * 30 * day >= rough) ?? 24000;
    const year = new Date(low).getUTCFullYear();
    for (let month = 0; Date.UTC(year, month) <= high; month += months) {
      ticks.push({ time: Date.UTC(year, month), label: when(Date.UTC(year, month)).slice(0, 7) });
    }
    return ticks.filter((tick) => tick.time >= low);
  }
  const decade = 10 ** Math.floor(Math.log10(rough));
  const steps = overview.clock === "steps" ? [decade, 2 * decade, 5 * decade, 10 * decade]
    : [minute, 5 * minute, 15 * minute, 30 * minute, hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day, 14 * day];
  const step = steps.find((size) => size >= rough) ?? rough;
  for (let time = Math.ceil(low / step) * step; time <= high; time += step) ticks.push({ time, label: when(time, step < day) });
  return ticks;
}

/** The ends of an axis that has room for all the times. @param {number[]} times */
function paddedSpan(times) {
  const first = times.reduce((a, b) => Math.min(a, b)), last = times.reduce((a, b) => Math.max(a, b));
  const pad = Math.max((last - first) / 40, overview.clock === "steps" ? 1000 : 120e3);
  return [first - pad, last + pad];
}

/** @param {Point} at @param {number} r */
function openedMark(at, r) {
  return svg("path", { d: `M${at.x - r} ${at.y}l${r} ${-r}l${r} ${r}l${-r} ${r}z`, fill: ink });
}

/** @param {Point} at @param {number} r */
function eventMark(at, r) {
  return svg("line", { x1: at.x, x2: at.x, y1: at.y - r, y2: at.y + r, stroke: "#9aa5b4", "stroke-width": 1.3 });
}

/**
 * @param {Detail["members"]} members
 * @param {{member: number, time: number, value: Detail["values"][0]}[]} uses
 * @param {number[]} times those that the plot must span
 */
function timelinePlot(members, uses, times) {
  const [low, high] = paddedSpan(times);
  const row = Math.max(2.5, Math.min(17, 380 / members.length)), named = row >= 11, r = Math.max(2.2, Math.min(4.5, row / 2.6));
  const left = named ? 118 : 40, right = 46, bottom = 8 + row * members.length;
  /** @param {number} time @param {number} member */
  const at = (time, member) => ({ x: left + ((time - low) / (high - low)) * (plotWidth - left - right), y: 6 + row * (member + 0.5) });
  /** @param {number} time */
  const shown = (time) => time >= low && time <= high;
  return plotOf("Timeline of the members", bottom + 20,
    timeTicks(low, high).map(({ time, label }) => [
      svg("line", { x1: at(time, 0).x, x2: at(time, 0).x, y1: 0, y2: bottom, class: "guide" }),
      svg("text", { x: at(time, 0).x, y: bottom + 14, "text-anchor": "middle" }, label)]),
    members.map((member, m) => [
      named && svg("text", { x: left - 8, y: at(low, m).y + 4, "text-anchor": "end" }, fitted(member.id, left - 10)),
      member.events.filter(shown).map((time) => eventMark(at(time, m), r))]),
    members.map(({ id, opened }, m) => opened !== null && shown(opened) && fill(openedMark(at(opened, m), r + 1.5), {}, [svg("title", {}, `${id}: ${when(opened)}`)])),
    uses.filter((use) => shown(use.time)).map(({ member, time, value }) =>
      svg("circle", { cx: at(time, member).x, cy: at(time, member).y, r: 0.8 * r, fill: fieldColour(value.field) },
        svg("title", {}, `${members[member].id} first used ${value.field} ${valueText(value)}: ${when(time)}`))));
}

/** @param {Detail} ring */
function timelineSection(ring) {
  const members = ring.members.slice(0, mostDrawnAccounts);
  const uses = ring.values.filter((value) => value.links > 0).flatMap((value) =>
    value.uses.flatMap(({ member, first }) => (first !== null && member < members.length ? [{ member, time: first, value }] : [])));
  const openings = members.flatMap((member) => (member.opened === null ? [] : [member.opened]));
  const key = [...openings, ...uses.map((use) => use.time)].sort((a, b) => a - b);
  const all = [...key, ...members.flatMap((member) => member.events)].sort((a, b) => a - b);
  if (key.length === 0) return null;

  // A burst of hours is one pixel wide among years of other events, so it gets a plot of its own.
  const most = Math.ceil(0.7 * key.length);
  let burst = [key[0], key[key.length - 1]];
  for (let i = 0; i + most <= key.length; i++) {
    if (key[i + most - 1] - key[i] < burst[1] - burst[0]) burst = [key[i], key[i + most - 1]];
  }
  const reach = 1.5 * (burst[1] - burst[0]), closeUp = key.filter((time) => time >= burst[0] - reach && time <= burst[1] + reach);
  const zooms = 8 * (closeUp[closeUp.length - 1] - closeUp[0]) < all[all.length - 1] - all[0];
  const plot = html("div", {}), toggle = html("button", { class: "more" });
  /** @param {boolean} close */
  const draw = (close) => {
    plot.replaceChildren(timelinePlot(members, uses, close ? closeUp : all));
    toggle.textContent = close ? "Showing the burst. Show the whole history" : "Show the burst";
    toggle.onclick = () => draw(!close);
  };
  draw(zooms);
  const legend = html("div", { class: "legend" },
    legendKey(overview.hasCreated ? "opened" : "first seen", openedMark(keySpot, 5)),
    legendKey("event", eventMark(keySpot, 5)),
    uses.length > 0 && html("span", {}, "First use of a linking value:"),
    [...new Set(uses.map((use) => use.value.field))].map((field) => legendKey(field, svg("circle", { r: 3.5, fill: fieldColour(field) }))));
  return section("Timeline", sentences(`One row for each ${members.length < ring.members.length ? `of the first ${members.length} members` : "member"}, oldest first.`, utcNote()), legend, plot, zooms && toggle);
}
