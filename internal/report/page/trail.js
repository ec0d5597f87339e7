// A ring's money paths: the drawing, and the payments and victims behind it.

const mostLabels = 40; // in a tangle, where more could not be matched to their arrows

/** @type {Record<string, {noun: string, key: string}>} */
const roleWords = {
  victim: { noun: "victim", key: "likely victim (not a member)" },
  core: { noun: "member", key: "core member" },
  fringe: { noun: "member", key: "fringe member" },
  mule: { noun: "mule", key: "mule: passes money on" },
  collector: { noun: "collector", key: "collector: it ends here" },
  outsider: { noun: "outsider", key: "outsider (not a member)" },
};

/** @param {Party} party */
function partyName({ accounts, role }) {
  return accounts.size === 1 ? [...accounts][0].id : count(accounts.size, roleWords[role].noun);
}

/** Members are solid boxes and others dashed pills, so colour is not needed to tell them apart. @param {{role: string, known: boolean}} party @param {Point} at @param {number} width @param {number} height */
function partyMark(party, at, width, height) {
  return svg("rect", { class: `party ${party.role}${party.known ? " known" : ""}`, x: at.x - width / 2, y: at.y - height / 2, width, height,
    rx: isMember(party) ? 2 : Math.min(height, boxHeight) / 2 });
}

/** @param {Point[]} points @param {number} width */
function flowMark(points, width) {
  const end = points[points.length - 1], size = 6 + width;
  const shaft = points.slice(0, Math.max(1, points.map((p) => Math.hypot(end.x - p.x, end.y - p.y) >= size).lastIndexOf(true) + 1)), neck = shaft[shaft.length - 1];
  const angle = Math.atan2(end.y - neck.y, end.x - neck.x), base = { x: end.x - size * Math.cos(angle), y: end.y - size * Math.sin(angle) };
  const line = [...shaft, base].map((p) => `${p.x.toFixed(1)},${p.y.toFixed(1)}`).join(" ");
  return [svg("polyline", { class: "reach", points: line }), svg("polyline", { class: "shaft", points: line, "stroke-width": width }),
    svg("path", { class: "head", d: `M0 0l${-size} ${-size / 2.2}v${size / 1.1}z`, transform: `translate(${end.x} ${end.y}) rotate(${(angle * 180) / Math.PI})` })];
}

/** @param {Flow} flow @param {boolean} withCurrency */
function flowLabel({ amount, currency, times }, withCurrency) {
  const sum = amount === null ? "" : `${roughly(amount)} ${withCurrency ? currency : ""}`.trim();
  return times > 1 ? `${sum} (${whole(times)})`.trim() : sum;
}

/** @param {Flow} flow */
function flowTip({ from, to, amount, currency, times, first, last, source }) {
  return tip(`${partyName(from)} → ${partyName(to)}`, `${amount === null ? "" : `${money(amount, currency)} in `}${count(times, "payment")}`,
    when(first) === when(last) ? when(first) : `${when(first)} to ${when(last)}`, `First row: ${source}`);
}

/**
 * Where an arrow's label may go, best first, and never on its head.
 * @param {Point[]} points @param {number} along the best place, from 0 at the tail to 1 at the head
 * @param {number} half the label's width @param {boolean} roomy whether a label beside the arrow could not be taken for another's
 */
function labelSpots(points, along, half, roomy) {
  const start = points[0], end = points[points.length - 1], stubby = Math.abs(end.x - start.x) < 45 && Math.abs(end.y - start.y) < 50;
  const spots = points.map((p, i) => ({ ...p, off: Math.abs(i / points.length - along) })).sort((a, b) => a.off - b.off);
  const aside = (end.x < plotWidth / 2 ? -1 : 1) * (half + 14), shifts = stubby ? [[aside, 0], [-aside, 0]] : roomy ? [[0, 0], [0, -12], [0, 12], [0, -17]] : [[0, 0]];
  return shifts.flatMap(([dx, dy]) => spots.map((p) => ({ x: p.x + dx, y: p.y + dy })))
    .filter((p) => Math.abs(p.x - end.x) > half + 11 || Math.abs(p.y - end.y) > 15);
}

/** @param {Scene} scene @param {Set<Box>} repeats @param {(flow: Flow) => number} scale @param {boolean} withCurrency */
function trailPlot({ round, height, boxes, arrows }, repeats, scale, withCurrency) {
  const label = labeller(boxes.map(({ x, y, height }) => ({ x, y, half: boxWidth / 2 + 2, tall: height / 2 })));
  const paying = groupBy(arrows, ({ flow }) => flow.from), paid = groupBy(arrows, ({ flow }) => flow.to);
  const tangled = arrows.length > Math.max(mostLabels, 1.5 * boxes.length), places = new Map(boxes.map((box, i) => [box.party, i]));
  const bySize = [...arrows].sort((a, b) => scale(b.flow) - scale(a.flow));
  const labels = bySize.map(({ flow, points }, rank) => {
    const out = paying.get(flow.from)?.length ?? 0, into = paid.get(flow.to)?.length ?? 0, text = flowLabel(flow, withCurrency);
    if (text === "" || (tangled && Math.min(out, into) > 1 && rank >= mostLabels / 2)) return null;
    // In layers, towards the end where fewer arrows meet, it is clear whose label it is.
    return label(text, (half) => labelSpots(points, round || out === into ? 0.47 : Number(out > into), half, arrows.length <= mostLabels), "label amount");
  });
  const lines = bySize.map(({ flow, points, back }) =>
    svg("g", { class: back ? "flow back" : "flow" }, flowTip(flow), flowMark(points, 1 + (tangled ? 2.5 : 4) * scale(flow))));
  const nodes = boxes.map((box) => {
    const { party } = box, ids = [...party.accounts].map((account) => account.id);
    return svg("g", { class: repeats.has(box) ? "repeated" : null },
      tip(roleWords[party.role].key, party.known && "known bad", ...ids.slice(0, 20), ids.length > 20 && `and ${whole(ids.length - 20)} more`),
      partyMark(party, box, boxWidth, box.height), centred(box.x, box.y, fitted(partyName(party), boxWidth - 8), `name ${party.role}`));
  });
  // Labels lie above all arrows, and fade with their own.
  const captions = bySize.map(({ flow }, i) => svg("g", {}, labels[i] && [flowTip(flow), labels[i]])), plot = plotOf("Money paths", height, lines, captions, nodes);
  const edges = bySize.map(({ flow }) => /** @type {[number, number]} */ ([places.get(flow.from) ?? -1, places.get(flow.to) ?? -1]));
  focusOnHover(plot, nodes, [...lines, ...captions], [...edges, ...edges]);
  return plot;
}

/** @param {Detail} ring */
function trailDrawing(ring) {
  const flows = groupCrowds(mergeFlows(ring.trail.filter((step) => step.from !== step.to))), parties = partiesOf(flows);
  const loops = piecesOf(flows).map(loopOf).filter((loop) => loop.length > 0), looped = new Set(loops.flat());
  const layered = piecesOf(flows.filter((flow) => !looped.has(flow))).sort((a, b) => b.length - a.length).map(layeredScenes);
  const scenes = [...loops.map(loopScene), ...layered.flat()], arrows = scenes.flatMap((scene) => scene.arrows), drawn = new Set();
  const repeats = new Set(scenes.flatMap((scene) => scene.boxes).filter(({ party }) => drawn.has(party) || !drawn.add(party)));
  const currencies = [...new Set(flows.filter((flow) => flow.amount !== null).map((flow) => flow.currency))];
  const groups = parties.filter((party) => party.accounts.size > 1), undrawn = flows.length - new Set(arrows.map((arrow) => arrow.flow)).size;
  const note = sentences(
    loops.length > 0 && "A cycle runs clockwise in the order of payment.",
    layered.length > 0 && (loops.length > 0 ? "Below it, other money moves from left to right." : "Money moves from left to right."),
    repeats.size > 0 && "A pale box repeats an account from above.",
    "An arrow sums the payments from one account to another, with their number in brackets; the wider, the more.",
    currencies.length > 1 ? "Each currency has its own arrows and scale." : Boolean(currencies[0]) && `Amounts are in ${currencies[0]}.`,
    groups.some((party) => !isMember(party)) && "Victims and outsiders are grouped by the member they dealt with, so one may be in several groups.",
    groups.some(isMember) && `In a layer of over ${mostInLayer}, the members with the smallest sums share a box.`,
    undrawn > 0 && `Left out for want of room: ${count(undrawn, "arrow")}.`,
    "Point at a box or an arrow for exact figures.", overflowNote(ring.trail.length, ring.totals.trail, "evidence.csv", "payments"));
  /** @param {string} text @param {string} role @param {boolean} known */
  const key = (text, role, known) => legendKey(text, partyMark({ role, known }, keySpot, 15, 10));
  const legend = html("div", { class: "legend" },
    Object.entries(roleWords).map(([role, words]) => parties.some((party) => party.role === role) && key(words.key, role, false)),
    parties.some((party) => party.known) && key("known bad", "fringe", true),
    arrows.some((arrow) => arrow.back) && legendKey("money going back", svg("g", { class: "flow back" }, flowMark([{ x: 8, y: 0 }, { x: -8, y: 0 }], 1.5))));
  const scale = flowScale(flows);
  return section("Money paths", note, legend, scenes.map((scene) => trailPlot(scene, repeats, scale, currencies.length > 1)));
}

/** @param {Detail} ring @param {Matcher} matches */
function trailSections(ring, matches) {
  if (ring.trail.length === 0) return null;
  /** @param {Party} party */
  const named = (party) => [identifier(partyName(party)), " ", roleTag(party.role)];
  return [trailDrawing(ring),
    section("Payments on the paths", sentences("In time order.", overflowNote(ring.trail.length, ring.totals.trail, "evidence.csv")),
      dataTable(ring.trail, [
        ring.trail.some((step) => step.first !== null) && { title: "Time", cell: (step) => when(step.first), style: "tight" },
        { title: "From", cell: (step) => named(step.from) },
        { title: "To", cell: (step) => named(step.to) },
        ring.trail.some((step) => step.amount !== null) && { title: "Amount", cell: (step) => money(step.amount, step.currency), style: "number" },
        { title: "Row", cell: (step) => identifier(step.source), style: "tight" },
      ], 8, (step) => matches(partyName(step.from)) || matches(partyName(step.to))))];
}

/** @param {Detail} ring @param {Matcher} matches */
function victimsSection({ victims, totals }, matches) {
  const note = "Not members: they paid into the ring, or it took up their card, and they have no other part in it. One who paid in several currencies has a row for each.";
  return section("Likely victims", sentences(note, overflowNote(victims.length, totals.victims, "victims.csv")),
    dataTable(victims, [
      { title: "Account", cell: (v) => naming.account(v.id) },
      { title: "Why", cell: (v) => v.reason },
      ...paymentColumns(victims),
    ], 8, (v) => matches(v.id)));
}
