// A graph that can be moved, zoomed, and grown from any account or value.

const explorerHeight = 400;
const mostNeighbours = 40; // for one expansion
const mostExplored = 1000;

/** @typedef {Point & {node: GraphNode, expanded?: boolean}} Placed */

/** The nodes that are drawn, and where. @param {Neighbourhood} first */
function exploredGraph(first) {
  const points = layOut(first.nodes.length, first.edges);
  fitInto(points, plotWidth, explorerHeight);
  /** @type {Placed[]} */
  const placed = first.nodes.map((node, u) => ({ node, ...points[u] })), edges = [...first.edges];
  /** New nodes fan out on the far side of their origin, so that nothing that is drawn moves. @param {Placed} origin @param {Neighbourhood} around */
  const add = (origin, around) => {
    const before = placed.length, joined = new Set(edges.flatMap(([a, b]) => [`${a} ${b}`, `${b} ${a}`]));
    const places = around.nodes.map((node) => {
      const at = placed.findIndex((p) => p.node.id === node.id && p.node.field === node.field && !p.node.near);
      return at >= 0 ? at : placed.push({ node, x: 0, y: 0 }) - 1;
    });
    const fresh = placed.slice(before), outward = Math.atan2(origin.y - explorerHeight / 2, origin.x - plotWidth / 2), spread = Math.min(5, 0.5 * fresh.length);
    fresh.forEach((p, i) => {
      const angle = outward + spread * ((i + 0.5) / fresh.length - 0.5), radius = 70 + fresh.length + 22 * (i % 2);
      [p.x, p.y] = [origin.x + radius * Math.cos(angle), origin.y + radius * Math.sin(angle)];
    });
    for (const [a, b] of around.edges) if (!joined.has(`${places[a]} ${places[b]}`)) edges.push([places[a], places[b]]);
    return fresh.length;
  };
  return { placed, edges, add };
}

/** @param {GraphNode} node @param {Point} at @param {string | undefined} home the ring that the page is about */
function nodeMark(node, at, home) {
  if (node.field) return valueMark({ field: node.field, near: node.near ?? "" }, at, 6);
  const mark = accountMark({ known: node.known ?? false, role: node.ring ? node.role ?? "" : "fringe" }, at, 5);
  if (!node.ring) return fill(mark, { "stroke-dasharray": "2 1.5" }, []);
  return node.ring === home || node.known ? mark : fill(mark, { fill: "var(--back)", stroke: "var(--back)" }, []);
}

/** @param {Placed[]} placed @param {[number, number][]} edges @param {string | undefined} home */
function explorerLegend(placed, edges, home) {
  /** @type {[string, (node: GraphNode) => unknown][]} */
  const kinds = [["member", (n) => n.ring && n.ring === home && !n.known && n.role !== "fringe"], ["fringe member", (n) => n.ring && n.ring === home && !n.known && n.role === "fringe"],
    [home ? "in another ring" : "in a ring", (n) => n.ring && n.ring !== home && !n.known], ["known bad", (n) => n.known], ["in no ring", (n) => !n.field && !n.ring && !n.known]];
  const nodes = placed.map((p) => p.node);
  return [
    kinds.map(([title, is]) => nodes.filter(is).slice(0, 1).map((node) => legendKey(title, nodeMark(node, keySpot, home)))),
    [...groupBy(nodes, (node) => node.field)].map(([field, [node]]) => field !== undefined && legendKey(field, nodeMark(node, keySpot, home))),
    edges.some(([a, b]) => !nodes[a].field && !nodes[b].field) && legendKey("transfer", svg("line", { x1: -8, x2: 8, class: "axis" })),
  ];
}

/** @param {string} title @param {Neighbourhood} first @param {string} [home] */
function explorerSection(title, first, home) {
  const { placed, edges, add } = exploredGraph(first), view = { x: 0, y: 0, scale: 1 };
  const plot = fill(plotOf(title, explorerHeight), { class: "plot explorer", role: "group" }, []);
  const legend = html("div", { class: "legend" }), picked = html("span", { class: "grow", "aria-live": "polite" });
  let chosen = -1;

  const draw = () => {
    const points = placed.map((p) => ({ x: view.x + p.x * view.scale, y: view.y + p.y * view.scale })), hadFocus = plot.contains(document.activeElement);
    const lines = edges.map(([a, b]) => {
      const { field, near } = placed[a].node.field ? placed[a].node : placed[b].node;
      return svg("line", { x1: points[a].x, y1: points[a].y, x2: points[b].x, y2: points[b].y, "stroke-opacity": 0.55, "stroke-width": 1.2,
        stroke: field ? fieldColour(field) : "var(--soft)", "stroke-dasharray": near ? "4 3" : null });
    });
    const nodes = placed.map(({ node }, u) => svg("g", { class: u === chosen ? "node chosen" : "node", "data-place": u, tabindex: u === Math.max(0, chosen) ? 0 : -1, role: "button" },
      tip(sentences(node.field ?? "account", node.id)), svg("circle", { class: "halo", cx: points[u].x, cy: points[u].y, r: 11 }), nodeMark(node, points[u], home)));
    const freeLabel = labeller(points.map((p) => ({ ...p, half: 5, tall: 5 }))), roomy = placed.length < 40 * view.scale ** 2;
    const named = placed.map((_, u) => u).filter((u) => placed[u].node.field || roomy).sort((a, b) => Number(!placed[a].node.field) - Number(!placed[b].node.field));
    const labels = named.slice(0, 20 + 30 * view.scale).map((u) => freeLabel(fitted(placed[u].node.id, 150),
      (half) => [[0, -17], [0, 17], [half + 13, 0], [-half - 13, 0]].map(([x, y]) => ({ x: points[u].x + x, y: points[u].y + y })), placed[u].node.field ? "label" : null));
    plot.replaceChildren();
    fill(plot, {}, [lines, svg("g", { class: "labels" }, labels), nodes]).classList.remove("focused");
    focusOnHover(plot, nodes, lines, edges);
    if (hadFocus) nodes[Math.max(0, chosen)].focus({ preventScroll: true });
    refill(legend, explorerLegend(placed, edges, home));
  };
  const fit = () => {
    const [[left, right], [top, bottom]] = [placed.map((p) => p.x), placed.map((p) => p.y)].map((all) => [Math.min(...all), Math.max(...all)]);
    view.scale = Math.min(1, (plotWidth - 160) / (right - left), (explorerHeight - 52) / (bottom - top));
    [view.x, view.y] = [(plotWidth - (left + right) * view.scale) / 2, (explorerHeight - (top + bottom) * view.scale) / 2];
    draw();
  };
  /** @param {number} factor */
  const zoom = (factor, about = { x: plotWidth / 2, y: explorerHeight / 2 }) => {
    Object.assign(view, { scale: view.scale * factor, x: about.x + (view.x - about.x) * factor, y: about.y + (view.y - about.y) * factor });
    draw();
  };
  /** @param {number} place @param {string} [note] */
  const choose = (place, note = "") => {
    const p = placed[(chosen = place)];
    refill(picked, describeNode(p.node), `. ${note} `, !p.expanded && !p.node.near && button("Show neighbours", expand));
    draw();
  };
  const expand = async () => {
    const place = chosen, origin = placed[place];
    if (!origin || origin.node.near || origin.expanded) return;
    if (placed.length > mostExplored) throw new Error(`The drawing has over ${whole(mostExplored)} marks. Go on from this one’s own page.`);
    /** @type {Neighbourhood} */
    const around = await read("neighbours", { id: origin.node.id, field: origin.node.field, limit: mostNeighbours }), added = add(origin, around);
    origin.expanded = true;
    choose(place, sentences(added > 0 ? `${count(added, "neighbour")} added.` : "Nothing more to add.", around.more > 0 && `Its page has the other ${whole(around.more)}.`));
    fit();
  };
  steer(plot, { expand, zoom, choose, step: (by) => choose((Math.max(chosen, -1) + by + placed.length) % placed.length), move: (place, x, y) => {
    const moved = placed[place] ?? view, scale = placed[place] ? view.scale : 1;
    [moved.x, moved.y] = [moved.x + x / scale, moved.y + y / scale];
    draw();
  } });
  draw();
  const note = sentences("Choose a mark to see what it is, and double-click it for its neighbours. Drag to move; Ctrl and the wheel zoom.", first.more > 0 && `${whole(first.more)} more are not drawn.`);
  return section(title, note, legend, plot, html("div", { class: "line small picked" }, picked,
    button("−", () => zoom(1 / 1.4), { "aria-label": "Zoom out" }), button("+", () => zoom(1.4), { "aria-label": "Zoom in" }), button("Fit", fit)));
}

/**
 * Turns the pointer and the keys into what they mean. A place of -1 is the background.
 * @param {SVGElement} plot
 * @param {{expand: () => unknown, zoom: (factor: number, about: Point) => void, choose: (place: number) => void, step: (by: number) => void,
 *   move: (place: number, x: number, y: number) => void}} on
 */
function steer(plot, on) {
  /** @param {MouseEvent} event */
  const pointOf = (event) => {
    const box = plot.getBoundingClientRect(), scale = plotWidth / box.width;
    return { x: (event.clientX - box.left) * scale, y: (event.clientY - box.top) * scale };
  };
  let pressed = { place: -1, time: 0 };
  plot.onpointerdown = (event) => {
    if (event.button !== 0) return;
    const place = Number(/** @type {Element} */ (event.target).closest(".node")?.getAttribute("data-place") ?? -1);
    let last = pointOf(event);
    plot.setPointerCapture(event.pointerId);
    plot.onpointermove = (moved) => {
      const now = pointOf(moved);
      on.move(place, now.x - last.x, now.y - last.y);
      last = now;
    };
    // A press redraws the mark under it, and so the browser would report no double click.
    if (place >= 0 && place === pressed.place && event.timeStamp - pressed.time < 500) on.expand();
    else if (place >= 0) on.choose(place);
    pressed = { place, time: event.timeStamp };
  };
  plot.onpointerup = plot.onpointercancel = () => (plot.onpointermove = null);
  plot.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    on.zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15, pointOf(event));
  }, { passive: false });
  plot.onkeydown = ({ key }) => {
    if (key === "Enter") on.expand();
    else if (key === "ArrowRight" || key === "ArrowLeft") on.step(key === "ArrowRight" ? 1 : -1);
  };
}
