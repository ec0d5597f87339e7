// Lays a cycle of payments out as a ring, clockwise from the top in the order of payment.

const mostInLoop = 80;

/**
 * The flows of a piece that go round, if they take in half of its parties and hand the money
 * on in line. A fan whose collector pays its source reads better in layers.
 * @param {Flow[]} piece
 */
function loopOf(piece) {
  let loop = piece;
  for (let before = Infinity; loop.length < before; ) {
    const paying = new Set(loop.map((flow) => flow.from)), paid = new Set(loop.map((flow) => flow.to));
    [before, loop] = [loop.length, loop.filter((flow) => paid.has(flow.from) && paying.has(flow.to))];
  }
  const size = partiesOf(loop).length, layers = [...groupBy([...layersOf(loop).values()], (layer) => layer).values()];
  return size >= Math.max(3, partiesOf(piece).length / 2) && size <= mostInLoop && layers.every((layer) => layer.length <= 10) ? loop : [];
}

/** Spots on an ellipse, further apart along the top and bottom because boxes are wide. @param {number} n @param {Point} centre @param {Point} radius */
function loopSpots(n, centre, radius) {
  const rim = Array.from({ length: 721 }, (_, i) =>
    ({ x: centre.x + radius.x * Math.sin((i * Math.PI) / 360), y: centre.y - radius.y * Math.cos((i * Math.PI) / 360) }));
  let length = 0;
  const reached = rim.map((p, i) => (length += i && Math.hypot((p.x - rim[i - 1].x) / 3, p.y - rim[i - 1].y)));
  return Array.from({ length: n }, (_, i) => rim[reached.findIndex((far) => far >= (length * i) / n)]);
}

/** An arc between the edges of two boxes. @param {Point} from @param {Point} to @param {number} bow how far it swings to the left */
function arcBetween(from, to, bow) {
  const dx = to.x - from.x, dy = to.y - from.y, swing = (4 * bow) / Math.hypot(dx, dy);
  return Array.from({ length: 201 }, (_, i) => i / 200)
    .map((t) => ({ x: from.x + dx * t + dy * swing * t * (1 - t), y: from.y + dy * t - dx * swing * t * (1 - t) }))
    .filter((p) => [from, to].every((box) => Math.abs(p.x - box.x) > boxWidth / 2 + 1 || Math.abs(p.y - box.y) > boxHeight / 2 + 1));
}

/** @param {Flow[]} flows @returns {Scene} */
function loopScene(flows) {
  const order = payingOrder(flows), n = order.length, radius = { x: Math.min(380, 80 + 28 * n), y: 55 + 11 * n };
  const spots = loopSpots(n, { x: plotWidth / 2, y: radius.y + 24 }, radius);
  const arrows = [...groupBy(flows, (flow) => `${flow.from.key} ${flow.to.key}`).values()].flatMap((pair) => pair.map((flow, currency) => {
    const a = order.indexOf(flow.from), b = order.indexOf(flow.to), hops = (b - a + n) % n;
    // The rim bows outwards; a short cut bows inwards, clear of the boxes that it skips.
    const dx = Math.abs(spots[a].x - spots[b].x), dy = Math.abs(spots[a].y - spots[b].y);
    const bow = hops === 1 ? 45 / n : hops === n - 1 ? 16 : (hops <= n / 2 ? -1 : 1) * Math.max(dy > 2 * dx ? 80 : 36, Math.hypot(dx, dy) / 7);
    return { flow, back: false, points: arcBetween(spots[a], spots[b], bow + 22 * currency) };
  }));
  return { round: true, height: Math.max(...spots.map((spot) => spot.y)) + 44, arrows, boxes: order.map((party, i) => ({ ...spots[i], party, height: boxHeight })) };
}
