// Turns an answer into cards and edges. Many commits, or many files, are grouped into one card.

import { LANES } from "../format.js";

const GROUPED_KINDS = ["commit", "module"];
/** Up to this many notes of a kind keep their own cards, since three can be read at a glance. */
const MAX_UNGROUPED = 3;

/** `open` names the kinds that the user has expanded, which are not grouped. */
export function groupIntoCards(answer, open) {
  // The best note, and one with a warning, must not disappear into a group.
  const warned = new Set(answer.findings.flatMap((finding) => [finding.note, ...finding.against]));
  const ordinary = answer.notes.slice(1).filter((note) => !warned.has(note.id) && !note.caveats.length);
  const groupOf = new Map();
  for (const kind of GROUPED_KINDS.filter((kind) => !open.includes(kind))) {
    const notes = ordinary.filter((note) => note.kind === kind);
    if (notes.length > MAX_UNGROUPED) for (const note of notes) groupOf.set(note.id, kind);
  }
  const cardOf = (id) => groupOf.get(id) ?? id;

  const cards = new Map();
  for (const note of answer.notes) {
    const id = cardOf(note.id);
    if (!cards.has(id)) cards.set(id, { id, lane: note.domain, warned: warned.has(id), notes: [] });
    cards.get(id).notes.push(note);
  }
  const edges = new Map();
  for (const link of answer.links) {
    const [source, target] = [cardOf(link.source), cardOf(link.target)];
    if (source === target) continue;
    const id = [source, link.type, target].join(".");
    if (!edges.has(id)) edges.set(id, { id, source, target, type: link.type, links: [] });
    edges.get(id).links.push(link);
  }
  return { cards: [...cards.values()], edges: [...edges.values()] };
}

/** These change what a reader should do, so they are always drawn. */
const ALWAYS_DRAWN = ["conflicts_with", "supersedes", "caused_by"];

/**
 * The edges to draw at first: the types above, typed links from one lane to the next, and whichever
 * others keep the diagram connected. Drawing all would be unreadable, as most related pairs have a link.
 */
export function mainEdges({ cards, edges }) {
  const positions = new Map(cards.map((card, rank) => [card.id, { rank, lane: LANES.indexOf(card.lane) }]));
  const span = ({ source, target }) => Math.abs(positions.get(source).lane - positions.get(target).lane);
  const rank = ({ source, target }) => Math.min(positions.get(source).rank, positions.get(target).rank);
  const vagueness = (edge) => (edge.links[0].state !== "accepted") * 2 + (edge.type === "relates_to");
  const isImportant = (edge) =>
    ALWAYS_DRAWN.includes(edge.type) ||
    (!vagueness(edge) && (span(edge) === 1 || (edge.type === "affects" && span(edge) === 2)));

  const componentOf = new Map(cards.map(({ id }) => [id, new Set([id])]));
  const ordered = edges.toSorted((a, b) =>
    isImportant(b) - isImportant(a) || vagueness(a) - vagueness(b) || span(a) - span(b) || rank(a) - rank(b));
  return ordered.filter((edge) => {
    const needed = !componentOf.get(edge.source).has(edge.target);
    const both = new Set([...componentOf.get(edge.source), ...componentOf.get(edge.target)]);
    for (const id of both) componentOf.set(id, both);
    return needed || isImportant(edge);
  });
}
