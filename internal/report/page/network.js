// The drawing of a ring: its accounts, the values they share, and their transfers.

const mostDrawnValues = 100;

/**
 * Places nodes by springs and repulsion, the same way every time.
 * @param {number} n
 * @param {[number, number][]} edges
 * @returns {Point[]}
 */
function layOut(n, edges) {
  /** @type {number[][]} */
  const around = Array.from({ length: n }, () => []);
  for (const [a, b] of edges) {
    around[a].push(b);
    around[b].push(a);
  }
  // Starting in depth-first order round a circle keeps neighbours together and branches apart.
  const points = around.map(() => ({ x: NaN, y: 0 }));
  let placed = 0;
  for (const stack = around.map((_, u) => u); stack.length > 0; ) {
    const u = stack.pop() ?? 0;
    if (!Number.isNaN(points[u].x)) continue;
    const angle = (2 * Math.PI * placed) / n, radius = Math.sqrt(n) * (1 + (placed++ % 3) / 10);
    points[u] = { x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
    stack.push(...around[u]);
  }
  const rounds = 250;
  for (let round = 0; round < rounds; round++) {
    const push = points.map((p) => ({ x: -0.04 * p.x, y: -0.2 * p.y })); // a wide page wants a wide drawing
    /** @param {number} a @param {number} b @param {number} force */
    const part = (a, b, force) => {
      const x = (points[a].x - points[b].x) * force, y = (points[a].y - points[b].y) * force;
      push[a].x += x; push[a].y += y; push[b].x -= x; push[b].y -= y;
    };
    /** @param {number} a @param {number} b */
    const squared = (a, b) => (points[a].x - points[b].x) ** 2 + (points[a].y - points[b].y) ** 2 + 0.01;
    for (let a = 0; a < n; a++) for (let b = 0; b < a; b++) part(a, b, 1 / squared(a, b));
    for (const [a, b] of edges) part(a, b, -Math.sqrt(squared(a, b)) / Math.min(around[a].length, around[b].length));
    const step = 0.02 + (1 - round / rounds) ** 2;
    points.forEach((p, u) => {
      const scale = Math.min(0.2, step / Math.hypot(push[u].x, push[u].y));
      p.x += push[u].x * scale;
      p.y += push[u].y * scale;
    });
  }
  return points;
}

/** Scales points into a box. @param {Point[]} points @param {number} width @param {number} height */
function fitInto(points, width, height) {
  for (const [axis, size, margin] of /** @type {const} */ ([["x", width, 80], ["y", height, 26]])) {
    const low = Math.min(...points.map((p) => p[axis])), high = Math.max(...points.map((p) => p[axis]));
    const scale = Math.min(90, (size - 2 * margin) / (high - low || 1));
    for (const p of points) p[axis] = size / 2 + (p[axis] - (low + high) / 2) * scale;
  }
}

/** @param {{known: boolean, role: string}} member @param {Point} at @param {number} r */
function accountMark(member, at, r) {
  const colour = member.known ? knownColour : ink;
  return svg("circle", { cx: at.x, cy: at.y, r, stroke: colour, "stroke-width": 1.5, fill: member.role === "fringe" ? paper : colour });
}

/** @param {Point} from @param {Point} to */
function arrowMark(from, to) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x), length = Math.hypot(to.x - from.x, to.y - from.y) - 7;
  return svg("path", { d: `M0 0H${length}m-6 -3l6 3l-6 3`, fill: "none", stroke: "#8792a2",
    transform: `translate(${from.x} ${from.y}) rotate(${(angle * 180) / Math.PI})` });
}

/** Hollow and dashed, if the members' values are only alike. @param {{field: string, near: string}} value @param {Point} at @param {number} r */
function valueMark({ field, near }, at, r) {
  const paint = near ? { fill: paper, stroke: fieldColour(field), "stroke-width": 2, "stroke-dasharray": "3 1.5" } : { fill: fieldColour(field), stroke: paper };
  return fill(svg("rect", { x: at.x - r, y: at.y - r, width: 2 * r, height: 2 * r, rx: 2 }), paint, []);
}

/** @param {Detail} ring @param {number} size */
function networkSection(ring, size) {
  // Where the money paths are drawn, their arrows would only bury the shared values.
  const transfers = ring.payments.filter((p) => !ring.onTrail.has(p.from) || !ring.onTrail.has(p.to));
  const tied = new Set([...ring.values.flatMap((v) => v.uses.map((use) => use.member)), ...transfers.flatMap((p) => [p.from, p.to])]);
  if (tied.size === 0) return null;
  const places = new Map([...tied].sort((a, b) => a - b).slice(0, mostDrawnAccounts).map((member, u) => [member, u]));
  const members = [...places.keys()].map((member) => ring.members[member]), m = members.length;
  /** @param {number} member */
  const place = (member) => places.get(member) ?? -1;
  const values = ring.values.filter((v) => v.uses.some((use) => places.has(use.member))).slice(0, mostDrawnValues);
  const holdings = values.flatMap((value, v) => value.uses.map((use) => ({ a: place(use.member), b: m + v, value }))).filter(({ a }) => a >= 0);
  const payments = transfers.map((p) => ({ from: place(p.from), to: place(p.to) })).filter((p) => Math.min(p.from, p.to) >= 0).slice(0, 2 * mostDrawnAccounts);
  /** @type {[number, number][]} */
  const edges = [...holdings, ...payments.map((p) => ({ a: p.from, b: p.to }))].map(({ a, b }) => [a, b]);
  const points = layOut(m + values.length, edges), height = Math.min(520, 40 * points.length, 170 + 30 * Math.sqrt(points.length));
  fitInto(points, plotWidth, height);

  const lines = [
    ...holdings.map(({ a, b, value }) => svg("line", { x1: points[a].x, y1: points[a].y, x2: points[b].x, y2: points[b].y,
      stroke: fieldColour(value.field), "stroke-opacity": value.links > 0 ? 0.6 : 0.25, "stroke-width": 1.3, "stroke-dasharray": value.near ? "4 3" : null })),
    ...payments.map((p) => arrowMark(points[p.from], points[p.to])),
  ];
  const freeLabel = labeller(points.map((p) => ({ ...p, half: 5, tall: 5 })));
  /** @param {Point} at @param {string} text @param {string | null} style */
  const label = ({ x, y }, text, style) => freeLabel(text, (half) => [{ x, y: y - 16 }, { x, y: y + 16 }, { x: x + half + 12, y }, { x: x - half - 12, y }], style);
  const valueNodes = values.map((value, v) => {
    const at = points[m + v], r = Math.min(8, 3.5 + Math.sqrt(value.inside));
    return svg("g", {}, tip(`${value.field} ${valueText(value)}: ${value.inside} in the ring, ${whole(value.outside)} outside`),
      valueMark(value, at, r), v < 14 && label(at, fitted(valueText(value), 190), "label"));
  });
  const accountNodes = members.map((member, u) => svg("g", {}, tip(`${member.id}, ${member.role}`, member.reason),
    accountMark(member, points[u], m > 60 ? 3.5 : 5), m <= 20 && label(points[u], fitted(member.id, 104), null)));
  const nodes = [...accountNodes, ...valueNodes];
  const plot = plotOf("Accounts and the values they share", height, lines, nodes);
  focusOnHover(plot, nodes, lines, edges);

  const legend = html("div", { class: "legend" },
    legendKey("account", accountMark({ known: false, role: "core" }, keySpot, 4)),
    members.some((x) => x.role === "fringe") && legendKey("fringe account", accountMark({ known: false, role: "fringe" }, keySpot, 4)),
    members.some((x) => x.known) && legendKey("known bad", accountMark({ known: true, role: "core" }, keySpot, 4)),
    [...groupBy(values, (v) => v.field)].map(([field, [value]]) => legendKey(field, valueMark(value, keySpot, 5))),
    values.some((v) => v.near) && html("span", {}, "≈ and dashes: alike, not equal"),
    payments.length > 0 && legendKey("transfer", arrowMark({ x: -7, y: 0 }, { x: 14, y: 0 })));
  const cut = m < tied.size || ring.members.length < size || values.length < ring.totals.values;
  const note = sentences("Point at a mark to see its neighbours.", transfers.length < ring.payments.length && "Transfers among the members on the money paths are left out.",
    cut ? `Drawn: the oldest ${count(m, "account")} and ${count(values.length, "value")}.` : m < size && `Not drawn: ${count(size - m, "member")} tied in by behaviour alone.`);
  return section("How the accounts connect", note, legend, plot);
}
