// An answer as cards and edges. Many commits, or many files, make one card.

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
