// Positions the cards and edge labels with dagre. Each lane is one of its ranks, and so is each gutter between two.

import { Graph, layout } from "../../vendor/dagre.esm.js";

/** In pixels. A long label reaches into the gaps on either side of its gutter. */
const GUTTER = 80;
const GAP = 30;
const WIDEST_CARD = 900;

/** A single lane has a gutter after it, for the labels of its own links. */
const columnCount = (lanes) => Math.max(2, 2 * lanes - 1);

/** How wide the cards of this many lanes can be. */
export const cardWidth = (lanes, room) =>
  Math.min(WIDEST_CARD, Math.floor((room - (columnCount(lanes) - lanes) * (GUTTER + 2 * GAP)) / lanes));

/**
 * Gives each card and edge a `box` (centre and size), and each edge its `stops`. An edge's label is a
 * node in a gutter. Returns the boxes of the lanes and gutters.
 */
export function layOut(cards, edges, lanes, laneWidth) {
  const graph = new Graph({ multigraph: true });
  const columns = new Map();
  const add = (id, column, width, height) => {
    columns.set(id, column);
    graph.setNode(id, { width, height });
    return graph.node(id);
  };
  // dagre keeps a rank free between any two, and the first for a root of its own.
  const ranker = (inner) => {
    for (const id of inner.nodes()) inner.node(id).rank = columns.has(id) ? 2 * columns.get(id) + 1 : 0;
  };
  graph.setGraph({ rankdir: "LR", ranker, ranksep: GAP, nodesep: 14, edgesep: 8 });

  // A chain of flat nodes holds open the gutters that have nothing in them.
  const rulers = Array.from({ length: columnCount(lanes.length) }, (_, column) => {
    if (column) graph.setEdge(`ruler ${column - 1}`, `ruler ${column}`, {});
    return add(`ruler ${column}`, column, column % 2 ? GUTTER : laneWidth, 0);
  });
  for (const card of cards) {
    card.box = add(card.id, 2 * lanes.indexOf(card.lane), laneWidth, card.element.offsetHeight);
  }
  const order = new Map(cards.map((card, rank) => [card.id, rank]));
  const lowerRanked = ({ source, target }) => (order.get(source) > order.get(target) ? source : target);
  const routes = new Map();
  const drawingOrder = (edge) => (columns.get(edge.source) === columns.get(edge.target) ? order.get(lowerRanked(edge)) : -1);
  for (const edge of edges.toSorted((a, b) => drawingOrder(a) - drawingOrder(b))) {
    const [from, to] = [columns.get(edge.source), columns.get(edge.target)];
    const gutter = from === to ? Math.abs(from - 1) : Math.min(from, to) + 1;
    edge.box = add(edge.id, gutter, GUTTER, edge.element.offsetHeight);
    // Within a lane, the lower-ranked note is drawn as the other's child, with the label beside it.
    // `childEnd` says which end of the edge that is.
    edge.childEnd = from === to && (lowerRanked(edge) === edge.source ? "source" : "target");
    for (const end of edge.childEnd ? [lowerRanked(edge)] : [edge.source, edge.target]) {
      const ends = columns.get(end) < gutter ? [end, edge.id] : [edge.id, end];
      graph.setEdge(...ends, {});
      routes.set(`${edge.id} ${end}`, graph.edge(...ends));
    }
  }
  // Ask for a lane's best note above the others. dagre obeys only if the note has an edge.
  const constraints = [];
  for (const [{ id }, ...rest] of Map.groupBy(cards, (card) => card.lane).values()) {
    constraints.push(...rest.map((card) => ({ left: id, right: card.id })));
    if (!graph.neighbors(id).length) graph.setEdge(...(columns.get(id) ? [`ruler ${columns.get(id) - 1}`, id] : [id, "ruler 1"]), {});
  }
  layout(graph, { useDynamic: false, constraints });

  for (const edge of edges) {
    const [first, second] = [edge.source, edge.target].map((end) => {
      // Every other bend is in a rank that holds something; the rest are in the free ranks.
      const bends = routes.get(`${edge.id} ${end}`)?.points.slice(1, -1).filter((_, bend) => bend % 2) ?? [];
      return [graph.node(end), ...(columns.get(end) < columns.get(edge.id) ? bends : bends.reverse())];
    });
    edge.stops = [...first, edge.box, ...second.reverse()];
  }
  return rulers;
}
