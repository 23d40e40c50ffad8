// An answer as cards and edges. Many commits, or many files, make one card.

import { LANES } from "../words.js";

const FOLDS = ["commit", "module"];
/** Three cards still read at a glance. */
const MOST_APART = 3;

/** `open` names the kinds to leave apart. */
export function folded(answer, open) {
  // The best note, and one with a warning, must not disappear into a group.
  const warned = new Set(answer.findings.flatMap((finding) => [finding.note, ...finding.against]));
  const ordinary = answer.notes.slice(1).filter((note) => !warned.has(note.id) && !note.caveats.length);
  const groupOf = new Map();
  for (const kind of FOLDS.filter((kind) => !open.includes(kind))) {
    const notes = ordinary.filter((note) => note.kind === kind);
    if (notes.length > MOST_APART) for (const note of notes) groupOf.set(note.id, kind);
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
const GRAVE = ["conflicts_with", "supersedes", "caused_by"];

/**
 * The edges that tell the story: the grave ones, the typed steps from one lane to the next, and of
 * the rest those without which the path would fall apart. Related notes have a link for most pairs.
 */
export function mainEdges({ cards, edges }) {
  const place = new Map(cards.map((card, rank) => [card.id, { rank, lane: LANES.indexOf(card.lane) }]));
  const span = ({ source, target }) => Math.abs(place.get(source).lane - place.get(target).lane);
  const rank = ({ source, target }) => Math.min(place.get(source).rank, place.get(target).rank);
  const vagueness = (edge) => (edge.links[0].state !== "accepted") * 2 + (edge.type === "relates_to");
  const telling = (edge) =>
    GRAVE.includes(edge.type) ||
    (!vagueness(edge) && (span(edge) === 1 || (edge.type === "affects" && span(edge) === 2)));

  const joined = new Map(cards.map(({ id }) => [id, new Set([id])]));
  const ordered = edges.toSorted((a, b) =>
    telling(b) - telling(a) || vagueness(a) - vagueness(b) || span(a) - span(b) || rank(a) - rank(b));
  return ordered.filter((edge) => {
    const needed = !joined.get(edge.source).has(edge.target);
    const both = new Set([...joined.get(edge.source), ...joined.get(edge.target)]);
    for (const id of both) joined.set(id, both);
    return needed || telling(edge);
  });
}
