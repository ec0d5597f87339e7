// What the drawings have in common.

const plotWidth = 920;
const mostDrawnAccounts = 200;
const keySpot = { x: 0, y: 0 }; // where a legend draws its marks

/** @param {string} label @param {number} height @param {Child[]} content */
function plotOf(label, height, ...content) {
  return svg("svg", { class: "plot", viewBox: `0 0 ${plotWidth} ${height}`, role: "img", "aria-label": label }, content);
}

/** What a mark says when pointed at. @param {(string | false)[]} lines */
function tip(...lines) {
  return svg("title", {}, lines.filter(Boolean).join("\n"));
}

/** @param {number} x @param {number} y @param {string} text @param {string | null} [style] */
function centred(x, y, text, style = null) {
  return svg("text", { x, y: y + 4, "text-anchor": "middle", class: style }, text);
}

/** An estimate, since text cannot be measured before it is on the page. @param {string} text */
function textWidth(text) {
  return [...text].reduce((sum, letter) => sum + (letter > "\u2e80" ? 11.2 : /[ ,.:()iljtfr]/.test(letter) ? 4 : /[A-Zmw]/.test(letter) ? 8.4 : 6.6), 0);
}

/** Cuts out the middle of a text that is too wide: ids often differ only at one end. @param {string} text @param {number} width */
function fitted(text, width) {
  const letters = [...text];
  for (let kept = Math.min(60, letters.length - 1); kept > 1 && textWidth(text) > width; kept--) {
    text = `${letters.slice(0, Math.ceil(kept / 2)).join("")}…${letters.slice(-Math.floor(kept / 2)).join("")}`;
  }
  return text;
}

/**
 * Returns a function that puts a label on the first of its spots that is free, if any is.
 * @param {(Point & {half: number, tall: number})[]} taken centres, with half their width and height
 */
function labeller(taken) {
  /** @param {string} text @param {(half: number) => Point[]} spots @param {string | null} style */
  return (text, spots, style) => {
    const half = textWidth(text) / 2, tall = 6;
    const spot = spots(half).find(({ x, y }) => x >= half && x <= plotWidth - half
      && taken.every((t) => Math.abs(t.x - x) > t.half + half || Math.abs(t.y - y) > t.tall + tall));
    if (!spot) return null;
    taken.push({ ...spot, half, tall });
    return [svg("rect", { class: "backing", x: spot.x - half, y: spot.y - tall, width: 2 * half, height: 2 * tall, rx: 4 }), centred(spot.x, spot.y, text, style)];
  };
}

/**
 * Fades all but a node's own lines and neighbours while it is pointed at.
 * @param {SVGElement} plot @param {SVGElement[]} nodes @param {SVGElement[]} lines
 * @param {[number, number][]} edges the nodes at the ends of each line; -1 for one in another plot
 */
function focusOnHover(plot, nodes, lines, edges) {
  for (const part of [...nodes, ...lines]) part.classList.add("part");
  nodes.forEach((node, u) => {
    /** @param {boolean} on */
    const focus = (on) => {
      plot.classList.toggle("focused", on);
      node.classList.toggle("near", on);
      edges.forEach(([a, b], e) => {
        if (a === u || b === u) for (const part of [lines[e], nodes[a], nodes[b]]) part?.classList.toggle("near", on);
      });
    };
    node.onpointerenter = () => focus(true);
    node.onpointerleave = () => focus(false);
  });
}
