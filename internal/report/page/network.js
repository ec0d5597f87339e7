// The drawing of a ring: its accounts, the values they share, and their transfers.

const mostDrawnAccounts = 200;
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

/** Returns a function that gives a label a free spot beside a point, if there is one. @param {Point[]} points */
function labeller(points) {
  const taken = points.map((p) => ({ x: p.x, y: p.y, half: 5, tall: 5 }));
  /** @param {Point} at @param {string} text @param {boolean} strong */
  return (at, text, strong) => {
    const half = [...text].reduce((sum, letter) => sum + (letter > "\u2e80" ? 5.6 : 3.2), 0);
    for (const [dx, dy] of [[0, -16], [0, 16], [half + 12, 0], [-half - 12, 0]]) {
      const box = { x: at.x + dx, y: at.y + dy, half, tall: 6 };
      if (taken.every((t) => Math.abs(t.x - box.x) > t.half + half || Math.abs(t.y - box.y) > t.tall + box.tall)) {
        taken.push(box);
        return svg("text", { x: box.x, y: box.y + 4, "text-anchor": "middle", class: strong ? "label" : null }, text);
      }
    }
    return null;
  };
}

/** @param {{known: boolean, role: string}} member @param {Point} at @param {number} r */
function accountMark(member, at, r) {
  const colour = member.known ? knownColour : ink;
  return svg("circle", { cx: at.x, cy: at.y, r, stroke: colour, "stroke-width": 1.5, fill: member.role === "core" ? colour : "#fff" });
}

/** @param {Point} from @param {Point} to */
function arrowMark(from, to) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x), length = Math.hypot(to.x - from.x, to.y - from.y) - 7;
  return svg("path", { d: `M0 0H${length}m-6 -3l6 3l-6 3`, fill: "none", stroke: "#8792a2",
    transform: `translate(${from.x} ${from.y}) rotate(${(angle * 180) / Math.PI})` });
}

/** @param {Detail} ring @param {number} size */
function networkSection(ring, size) {
  const members = ring.members.slice(0, mostDrawnAccounts), m = members.length;
  const values = ring.values.filter((v) => v.uses.some((use) => use.member < m)).slice(0, mostDrawnValues);
  const holdings = values.flatMap((value, v) => value.uses.filter((use) => use.member < m).map((use) => ({ a: use.member, b: m + v, value })));
  const payments = ring.payments.filter((p) => Math.max(p.from, p.to) < m).slice(0, 2 * mostDrawnAccounts);
  /** @type {[number, number][]} */
  const edges = [...holdings, ...payments.map((p) => ({ a: p.from, b: p.to }))].map(({ a, b }) => [a, b]);
  const points = layOut(m + values.length, edges), width = 920, height = Math.min(520, 170 + 30 * Math.sqrt(points.length));
  fitInto(points, width, height);

  const lines = [
    ...holdings.map(({ a, b, value }) => svg("line", { x1: points[a].x, y1: points[a].y, x2: points[b].x, y2: points[b].y,
      stroke: fieldColour(value.field), "stroke-opacity": value.links > 0 ? 0.6 : 0.25, "stroke-width": 1.3 })),
    ...payments.map((p) => arrowMark(points[p.from], points[p.to])),
  ];
  const label = labeller(points);
  const valueNodes = values.map((value, v) => {
    const at = points[m + v], r = Math.min(8, 3.5 + Math.sqrt(value.inside));
    return svg("g", {}, svg("title", {}, `${value.field} ${value.text}: ${value.inside} in the ring, ${whole(value.outside)} outside`),
      svg("rect", { x: at.x - r, y: at.y - r, width: 2 * r, height: 2 * r, rx: 2, fill: fieldColour(value.field), stroke: "#fff" }),
      v < 14 && label(at, shorten(value.text, 22), true));
  });
  const accountNodes = members.map((member, u) => svg("g", {}, svg("title", {}, `${member.id}\n${member.reason}`),
    accountMark(member, points[u], m > 60 ? 3.5 : 5), m <= 20 && label(points[u], shorten(member.id, 16), false)));
  const nodes = [...accountNodes, ...valueNodes];
  const plot = svg("svg", { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Accounts and the values they share" }, lines, nodes);
  focusOnHover(plot, nodes, lines, edges);

  const origin = { x: 0, y: 0 };
  const legend = html("div", { class: "legend" },
    legendKey("account", accountMark({ known: false, role: "core" }, origin, 4)),
    members.some((x) => x.role !== "core") && legendKey("fringe account", accountMark({ known: false, role: "fringe" }, origin, 4)),
    members.some((x) => x.known) && legendKey("known bad", accountMark({ known: true, role: "core" }, origin, 4)),
    [...new Set(values.map((v) => v.field))].map(fieldKey),
    payments.length > 0 && legendKey("transfer", arrowMark({ x: -7, y: 0 }, { x: 14, y: 0 })));
  const cut = m < size || values.length < ring.valueCount ? ` Drawn: the oldest ${count(m, "account")} and ${count(values.length, "value")}.` : "";
  return section("How the accounts connect", `Point at a mark to see its neighbours.${cut}`, legend, plot);
}

/** @param {SVGElement} plot @param {SVGElement[]} nodes @param {SVGElement[]} lines @param {[number, number][]} edges */
function focusOnHover(plot, nodes, lines, edges) {
  for (const part of [...nodes, ...lines]) part.classList.add("part");
  nodes.forEach((node, u) => {
    /** @param {boolean} on */
    const focus = (on) => {
      plot.classList.toggle("focused", on);
      node.classList.toggle("near", on);
      edges.forEach(([a, b], e) => {
        if (a === u || b === u) for (const part of [lines[e], nodes[a], nodes[b]]) part.classList.toggle("near", on);
      });
    };
    node.onpointerenter = () => focus(true);
    node.onpointerleave = () => focus(false);
  });
}
