// A money trail as a graph: payments merged into flows, in order, and grouped until they can be drawn.

const mostLoneEnds = 12; // victims and outsiders that get a box each
const mostInLayer = 50;

/** @param {{role: string}} party */
function isMember({ role }) {
  return role !== "victim" && role !== "outsider";
}

/** @param {Flow[]} flows */
function partiesOf(flows) {
  return [...new Set(flows.flatMap((flow) => [flow.from, flow.to]))];
}

/** One flow for each payer, payee and currency, in the order of their first payments. @param {Flow[]} flows */
function mergeFlows(flows) {
  return [...groupBy(flows, (f) => JSON.stringify([f.from.key, f.to.key, f.currency])).values()].map((same) => same.reduce((a, b) => ({
    ...a, times: a.times + b.times, amount: a.amount === null || b.amount === null ? null : a.amount + b.amount,
    last: (b.last ?? -Infinity) > (a.last ?? -Infinity) ? b.last : a.last })));
}

/** Returns each flow's size from 0 to 1, against the largest of its own currency. @param {Flow[]} flows */
function flowScale(flows) {
  /** @param {Flow} flow */
  const unit = (flow) => (flow.amount === null ? null : flow.currency);
  /** @param {Flow} flow */
  const size = (flow) => Math.abs(flow.amount ?? flow.times);
  const largest = new Map([...groupBy(flows, unit)].map(([name, same]) => [name, Math.max(...same.map(size))]));
  return (/** @type {Flow} */ flow) => size(flow) / (largest.get(unit(flow)) || 1);
}

/** Payers before payees, as far as cycles allow: the reverse of a depth-first walk's finishing order. @param {Flow[]} flows */
function payingOrder(flows) {
  const paying = groupBy(flows, (flow) => flow.from), paid = new Set(flows.map((flow) => flow.to)), seen = new Set();
  /** @type {Party[]} */
  const finished = [];
  /** @param {Party} party */
  const visit = (party) => {
    if (seen.has(party)) return;
    seen.add(party);
    for (const flow of paying.get(party) ?? []) visit(flow.to);
    finished.push(party);
  };
  [...paying.keys()].sort((a, b) => Number(paid.has(a)) - Number(paid.has(b))).forEach(visit);
  return finished.reverse();
}

/** How many hops from the start of the trail each party stands. @param {Flow[]} flows */
function layersOf(flows) {
  const paying = groupBy(flows, (flow) => flow.from), paid = groupBy(flows, (flow) => flow.to);
  /** @type {Map<Party, number>} */
  const layers = new Map();
  for (const party of payingOrder(flows)) {
    const neighbours = [...(paid.get(party) ?? []).map((flow) => flow.from), ...(paying.get(party) ?? []).map((flow) => flow.to)];
    layers.set(party, 1 + Math.max(-1, ...neighbours.map((other) => layers.get(other) ?? -1)));
  }
  // One who only pays stands next to its payees, so that its arrows cross no other layer.
  for (const [party, out] of paying) if (!paid.has(party)) layers.set(party, Math.min(...out.map((flow) => layers.get(flow.to) ?? 1)) - 1);
  return layers;
}

/** The parts of a trail that no payment joins. @param {Flow[]} flows */
function piecesOf(flows) {
  const pieces = new Map(partiesOf(flows).map((party) => [party, [party]]));
  for (const flow of flows) {
    const [small, large] = [pieces.get(flow.from) ?? [], pieces.get(flow.to) ?? []].sort((a, b) => a.length - b.length);
    if (small !== large) for (const party of small) pieces.set(party, large).get(party)?.push(party);
  }
  return [...groupBy(flows, (flow) => pieces.get(flow.from)).values()];
}

/**
 * Replaces parties by the groups that they are put in.
 * @param {Flow[]} flows
 * @param {(party: Party, other: Party) => string | false} groupOf names the group of one end of a flow, if it has one
 */
function regroup(flows, groupOf) {
  /** @type {Map<string, Party>} */
  const groups = new Map();
  /** @param {Party} party @param {Party} other */
  const standIn = (party, other) => {
    const name = groupOf(party, other);
    if (!name) return party;
    const key = `${party.role} ${name}`, group = groups.get(key) ?? { key, role: party.role, known: false, accounts: new Set() };
    for (const account of party.accounts) group.accounts.add(account);
    groups.set(key, group);
    return group;
  };
  return mergeFlows(flows.map((flow) => ({ ...flow, from: standIn(flow.from, flow.to), to: standIn(flow.to, flow.from) })));
}

/** Groups the smallest parties of a crowded layer, then the victims and outsiders of each member. @param {Flow[]} flows */
function groupCrowds(flows) {
  const paying = groupBy(flows, (flow) => flow.from), paid = groupBy(flows, (flow) => flow.to), scale = flowScale(flows), layers = layersOf(flows);
  const ends = new Set(partiesOf(flows).filter((party) => !isMember(party) && paying.has(party) !== paid.has(party)));
  /** @param {Party} party */
  const weight = (party) => Number(party.known) + Math.max(...[...paying.get(party) ?? [], ...paid.get(party) ?? []].map(scale));
  const crowded = new Set([...groupBy([...layers.keys()].filter((party) => !ends.has(party)), (party) => layers.get(party)).values()]
    .flatMap((layer) => (layer.length > mostInLayer ? layer.sort((a, b) => weight(b) - weight(a)).slice(mostInLayer / 2) : [])));
  const folded = regroup(flows, (party) => crowded.has(party) && `in layer ${layers.get(party)}`);
  return regroup(folded, (party, other) => ends.size > mostLoneEnds && ends.has(party) && `${paid.has(party) ? "from" : "to"} ${other.key}`);
}
