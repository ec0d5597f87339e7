// Members acting on the same targets: in waves of time, or in a block at any time.

const mostWavesInView = 9;
const mostTargetsInView = 40;
const namesWidth = 112;

/**
 * A row for each member that acts, those of the same waves together.
 * @param {Detail} ring @param {Wave[]} waves
 */
function actorRows(ring, waves) {
  const acting = waves.map((wave) => new Set(wave.acts.map((act) => act.member)));
  const all = [...new Set(acting.flatMap((members) => [...members]))].map((member) => {
    const joined = acting.flatMap((members, w) => (members.has(member) ? [w] : []));
    return { member, first: joined[0], joined: joined.length };
  });
  const drawn = all.sort((a, b) => b.joined - a.joined).slice(0, mostDrawnAccounts).sort((a, b) => a.first - b.first);
  const pitch = Math.max(4, Math.min(18, 780 / drawn.length)), places = new Map(drawn.map(({ member }, i) => [member, pitch * (i + 0.5)]));
  const cut = drawn.length < all.length || waves.some((wave) => wave.acts.length < wave.actCount);
  return {
    pitch, places, height: pitch * drawn.length,
    note: cut ? `Drawn: ${count(drawn.length, "member")}, and not every action; evidence.csv has them all.`
      : drawn.length < ring.members.length && `Not drawn: ${count(ring.members.length - drawn.length, "member")} with no part in them.`,
    /** @param {number} right */
    guides: (right) => [...places].map(([member, y]) => svg("g", {}, tip(ring.members[member].id),
      svg("line", { class: "guide", x1: namesWidth - 4, x2: right, y1: y, y2: y }),
      pitch >= 11 && svg("text", { x: namesWidth - 8, y: y + 4, "text-anchor": "end" }, fitted(ring.members[member].id, namesWidth - 10)))),
  };
}

/** @param {Wave} wave */
function waveLength({ first, last }) {
  return first === null || last === null ? "" : first === last ? "at once" : duration(last - first);
}

/** @param {Wave} wave */
function waveTip(wave) {
  return tip(`${wave.field} ${wave.target}`, wave.timed && `${when(wave.first)}, ${waveLength(wave)}`,
    `${count(wave.members, "member")}; ${count(wave.outside, "action")} by others`, `First row: ${wave.source}`);
}

/**
 * Waves of minutes vanish on an axis of weeks. So each gets a column with a time scale
 * of its own, and a line to its true place on the axis above.
 * @param {Detail} ring @param {Wave[]} waves @param {Wave[]} shown @param {ReturnType<typeof actorRows>} rows
 */
function wavesPlot(ring, waves, shown, rows) {
  const pitch = Math.min(200, (plotWidth - namesWidth) / shown.length), width = pitch - 8, right = namesWidth + pitch * shown.length, top = 138;
  const [low, high] = paddedSpan(waves.flatMap((wave) => [wave.first ?? 0, wave.last ?? 0]));
  /** @param {Time} time */
  const onAxis = (time) => namesWidth + (((time ?? low) - low) / (high - low)) * (plotWidth - namesWidth - 46);
  const axis = [svg("line", { class: "axis", x1: onAxis(low), x2: onAxis(high), y1: 24, y2: 24 }),
    timeTicks(low, high).map(({ time, label }) => [centred(onAxis(time), 7, label), svg("line", { class: "axis", x1: onAxis(time), x2: onAxis(time), y1: 15, y2: 24 })]),
    waves.map((wave) => svg("rect", { class: "act", x: onAxis(wave.first) - 1.5, y: 18, width: 3 + onAxis(wave.last) - onAxis(wave.first), height: 12 }, waveTip(wave)))];
  const columns = shown.map((wave, w) => {
    const left = namesWidth + pitch * w + 4, middle = left + width / 2, start = wave.first ?? 0, length = (wave.last ?? 0) - start;
    const heading = [wave.target, when(wave.first), waveLength(wave), whole(wave.members), whole(wave.outside)];
    if (textWidth(heading[1]) > width) heading[1] = heading[1].slice(5); // the year is on the axis
    return svg("g", {}, waveTip(wave),
      svg("path", { class: "wave", d: `M${onAxis(wave.first) - 1} 30H${onAxis(wave.last) + 1}L${left + width} 58V${top + rows.height + 4}H${left}V58z` }),
      heading.map((text, line) => centred(middle, 68 + 14.5 * line, fitted(text, width - 2), line === 0 ? "name target" : "name")),
      [...new Set(wave.acts.map((act) => rows.places.get(act.member)))].map((y) => y !== undefined &&
        svg("rect", { class: "joined", x: left, y: top + y - rows.pitch / 2 + 0.5, width, height: rows.pitch - 1 })),
      wave.acts.map(({ member, time }) => rows.places.has(member) && svg("circle", { class: "act", r: Math.min(3.6, rows.pitch / 2.2), cy: top + (rows.places.get(member) ?? 0),
        cx: length > 0 ? left + 8 + ((width - 16) * ((time ?? start) - start)) / length : middle },
      tip(ring.members[member].id, `${wave.field} ${wave.target}`, when(time), `${duration((time ?? start) - start)} into the wave`))));
  });
  return plotOf("Waves of actions", top + rows.height + 6, axis, svg("g", { transform: `translate(0 ${top})` }, rows.guides(right)), columns,
    ["Target", "Start", "Length", "Members", "Others’ actions"].map((text, line) => svg("text", { class: "target", x: namesWidth - 8, y: 72 + 14.5 * line, "text-anchor": "end" }, text)));
}

/** @param {Detail} ring @param {Wave[]} shown @param {ReturnType<typeof actorRows>} rows */
function blockPlot(ring, shown, rows) {
  const pitch = Math.min(44, (plotWidth - namesWidth - 70) / shown.length), names = shown.map((wave) => fitted(wave.target, 110));
  const top = 20 + 0.77 * Math.max(...names.map(textWidth));
  return plotOf("Members by target", top + rows.height + 4, svg("g", { transform: `translate(0 ${top})` }, rows.guides(namesWidth + pitch * shown.length),
    shown.map((wave, w) => svg("g", { transform: `translate(${namesWidth + pitch * w} 0)` }, waveTip(wave),
      svg("text", { class: "name", transform: `translate(${pitch / 2} -5) rotate(-50)` }, names[w]),
      [...groupBy(wave.acts, (act) => act.member)].map(([member, acts]) => rows.places.has(member) &&
        svg("rect", { class: acts.length > 1 ? "act" : "act once", x: 1, y: (rows.places.get(member) ?? 0) - rows.pitch / 2 + 0.5, width: pitch - 2, height: rows.pitch - 1 },
          tip(ring.members[member].id, `${wave.field} ${wave.target}`, count(acts.length, "action"))))))));
}

/** Draws waves a few at a time, with a button for each few. @param {Wave[]} waves @param {number} most @param {(shown: Wave[]) => SVGElement} draw */
function inViews(waves, most, draw) {
  const views = Math.ceil(waves.length / most), size = Math.ceil(waves.length / views), view = html("div", {});
  const buttons = Array.from({ length: views }, (_, i) => {
    const button = html("button", { class: "more" }, `${i * size + 1}–${Math.min(waves.length, (i + 1) * size)}`);
    button.onclick = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", String(other === button));
      view.replaceChildren(draw(waves.slice(i * size, (i + 1) * size)));
    };
    return button;
  });
  buttons[0].click();
  return [views > 1 && html("div", { class: "views" }, buttons), view];
}

/** @param {Detail} ring @param {boolean} timed @param {Matcher} matches */
function waveSections(ring, timed, matches) {
  const waves = ring.waves.filter((wave) => wave.timed === timed), drawn = waves.filter((wave) => wave.acts.length > 0);
  if (waves.length === 0) return null;
  const rows = actorRows(ring, waves), cut = overflowNote(ring.waves.length, ring.totals.waves, "evidence.csv", timed ? "waves" : "targets");
  const drawing = drawn.length > 0 && (timed
    ? section("Acting in step", sentences("Each column is a wave on one target, stretched from its first action to its last; the axis shows when it was. A shaded row is a member that took part, and a dot its action.", utcNote(), rows.note, cut),
      inViews(drawn, mostWavesInView, (shown) => wavesPlot(ring, waves, shown, rows)))
    : section("The same targets", sentences("A filled cell is a member acting on a target, at any time; darker for more than once.", rows.note, cut),
      inViews(drawn, mostTargetsInView, (shown) => blockPlot(ring, shown, rows))));
  return [drawing, section(timed ? "Waves" : "Targets", sentences(`Many actions by others ${timed ? "in the same stretch point to a sale or a rush hour" : "point to a target that is simply popular"}.`, cut),
    dataTable(waves, [
      { title: "Field", cell: (w) => w.field, style: "tight" },
      { title: "Target", cell: (w) => identifier(w.target) },
      waves.some((w) => w.first !== null) && { title: timed ? "Start" : "First", cell: (w) => when(w.first), style: "tight" },
      timed && { title: "Length", cell: waveLength, style: "number" },
      { title: "Members", cell: (w) => whole(w.members), style: "number" },
      { title: "Their actions", cell: (w) => whole(w.actCount), style: "number" },
      { title: "Others’ actions", cell: (w) => whole(w.outside), style: "number" },
      { title: "First row", cell: (w) => identifier(w.source), style: "tight" },
    ], mostWavesInView, (w) => matches(w.target)))];
}
