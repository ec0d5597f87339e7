// Lays flows out from left to right, after Sugiyama, Tagawa and Toda (1981). An arrow
// that skips a layer gets a lane in it, so that no arrow passes behind a box.

const boxWidth = 82;
const boxHeight = 19;
const mostHopsInRow = 5;
const mostLanes = 1500;

/** @param {Flow[]} flows @returns {{columns: Slot[][], routes: Map<Flow, Leg[]>}} */
function routeFlows(flows) {
  const layers = layersOf(flows);
  /** @type {Slot[][]} */
  const columns = Array.from({ length: 1 + Math.max(...layers.values()) }, () => []);
  /** @param {number} column @param {Party | null} party @returns {Slot} */
  const addSlot = (column, party) => columns[column][columns[column].push({ party, column, y: 0, height: 0, left: [], right: [] }) - 1];
  const slots = new Map(partiesOf(flows).map((party) => [party, addSlot(layers.get(party) ?? 0, party)]));
  const spans = flows.map((flow) => {
    const [start, end] = /** @type {Slot[]} */ ([slots.get(flow.from), slots.get(flow.to)]).sort((a, b) => a.column - b.column);
    return { flow, start, end, lanes: end.column - start.column - 1 };
  });
  const routes = new Map();
  let room = mostLanes;
  for (const { flow, start, end, lanes } of spans.sort((a, b) => a.lanes - b.lanes)) {
    if (lanes < 0 || (room -= lanes) < 0) continue;
    const stops = [start, ...Array.from({ length: lanes }, (_, i) => addSlot(start.column + 1 + i, null)), end];
    routes.set(flow, stops.slice(1).map((right, i) => {
      const leg = { left: stops[i], right };
      leg.left.right.push(leg);
      right.left.push(leg);
      return leg;
    }));
  }
  return { columns, routes };
}

/** Moves slots as little as it can until none overlap, by pooling those that touch. @param {Slot[]} column */
function settle(column) {
  /** @type {{slots: Slot[], height: number, top: number}[]} */
  const pools = [];
  /** @param {Slot} slot */
  const room = (slot) => slot.height + (slot.party ? (column.length > 16 ? 4 : 14) : 7);
  for (const slot of column.sort((a, b) => a.y - b.y)) {
    let pool = { slots: [slot], height: room(slot), top: slot.y - room(slot) / 2 };
    for (let above; (above = pools.at(-1)) && above.top + above.height > pool.top; pools.pop()) {
      const slots = [...above.slots, ...pool.slots];
      pool = { slots, height: above.height + pool.height, top: (above.top * above.slots.length + (pool.top - above.height) * pool.slots.length) / slots.length };
    }
    pools.push(pool);
  }
  for (const pool of pools) {
    for (const slot of pool.slots) [slot.y, pool.top] = [pool.top + room(slot) / 2, pool.top + room(slot)];
  }
}

/** Sweeps to and fro, drawing each slot level with its neighbours; that undoes most crossings. @param {Slot[][]} columns */
function alignColumns(columns) {
  /** @param {Slot} slot */
  const ports = (slot) => Math.max(slot.left.length, slot.right.length);
  for (const column of columns) {
    const pitch = Math.min(13, 420 / column.reduce((sum, slot) => sum + ports(slot), 0));
    for (const slot of column) slot.height = slot.party ? Math.max(boxHeight, pitch * ports(slot)) : 0;
    settle(column);
  }
  for (let sweep = 0; sweep < 12; sweep++) {
    const side = sweep % 2 === 0 ? "left" : "right";
    for (const column of side === "left" ? columns : [...columns].reverse()) {
      for (const slot of column) if (slot[side].length > 0) slot.y = slot[side].reduce((sum, leg) => sum + leg[side].y, 0) / slot[side].length;
      settle(column);
    }
  }
  for (const slot of columns.flat()) {
    slot.left.sort((a, b) => a.left.y - b.left.y);
    slot.right.sort((a, b) => a.right.y - b.right.y);
  }
}

/** An S-curve between two level stretches, which have room for labels. @param {Point} from @param {Point} to @param {number} lead @param {number} tail */
function sCurve(from, to, lead, tail) {
  const width = to.x - from.x, steps = Math.ceil(width / 4);
  return Array.from({ length: steps + 1 }, (_, i) => {
    const x = (width * i) / steps, t = Math.max(0, Math.min(1, (x - lead) / (width - lead - tail)));
    return { x: from.x + x, y: from.y + (to.y - from.y) * t * t * (3 - 2 * t) };
  });
}

/** The centre of each column across the page. Gaps where arrows climb far get the spare width. @param {Slot[][]} columns @param {number} hops in a full row */
function spaceColumns(columns, hops) {
  const least = 70, spare = Math.min(240 * hops, plotWidth - 4 - boxWidth - hops * (boxWidth + least));
  const climbs = columns.slice(1).map((column) => 30 + Math.max(0, ...column.flatMap((slot) => slot.left.map((leg) => Math.abs(leg.left.y - slot.y)))));
  const total = (climbs.reduce((a, b) => a + b) * hops) / climbs.length;
  let x = (plotWidth - spare - hops * (boxWidth + least)) / 2;
  return [x, ...climbs.map((climb) => (x += boxWidth + least + (spare * climb) / total))];
}

/** Lays out one piece. A long one wraps into rows, each of which repeats the last layer of the one above. @param {Flow[]} flows @returns {Scene[]} */
function layeredScenes(flows) {
  const { columns, routes } = routeFlows(flows);
  alignColumns(columns);
  const hops = columns.length - 1, rows = Math.ceil(hops / mostHopsInRow), inRow = Math.ceil(hops / rows);
  return Array.from({ length: rows }, (_, row) => {
    const first = row * inRow, shown = columns.slice(first, first + inRow + 1), slots = shown.flat(), xs = spaceColumns(shown, inRow);
    const top = Math.min(...slots.map((slot) => slot.y - slot.height / 2)) - 14;
    /** @param {Slot} slot */
    const centre = (slot) => ({ x: xs[slot.column - first], y: slot.y - top });
    /** Where a leg meets one side of a slot. @param {Slot} slot @param {"left" | "right"} side @param {Leg} leg */
    const port = (slot, side, leg) => ({ x: centre(slot).x + (side === "left" ? -0.5 : 0.5) * boxWidth,
      y: centre(slot).y + slot.height * ((slot[side].indexOf(leg) + 0.5) / slot[side].length - 0.5) });
    /** @param {Leg} leg */
    const curve = (leg) => {
      const from = port(leg.left, "right", leg), to = port(leg.right, "left", leg), level = Math.min(66, (to.x - from.x) / 2);
      const spreads = columns[leg.right.column].length - columns[leg.left.column].length;
      return sCurve(from, to, spreads < 0 ? level : 6, spreads > 0 ? level + 8 : 12);
    };
    return {
      round: false,
      height: Math.max(...slots.map((slot) => slot.y + slot.height / 2)) + 14 - top,
      boxes: slots.flatMap((slot) => (slot.party ? [{ ...centre(slot), party: slot.party, height: slot.height }] : [])),
      arrows: [...routes].flatMap(([flow, route]) => {
        const legs = route.filter((leg) => leg.left.column >= first && leg.left.column < first + inRow);
        const points = legs.flatMap(curve), back = route[0].left.party === flow.to;
        return legs.length > 0 ? [{ flow, back, points: back ? points.reverse() : points }] : [];
      }),
    };
  });
}
