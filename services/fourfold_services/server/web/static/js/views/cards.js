// The diagram's cards, for a note or a group of notes, and the panel with an edge's evidence.

import { currentRoute, hrefWith } from "../address.js";
import { h } from "../dom.js";
import { caveatText, entry, facts, linkProvenance, titleLink } from "../components.js";
import { capitalise, count, day, isPast, kindOf, relation, titleOf } from "../format.js";
import { verdicts } from "./review_verdicts.js";

const NAMED_IN_GROUP = 3;

export const cardName = ({ notes }) =>
  notes.length > 1 ? count(notes.length, kindOf(notes[0].kind)) : titleOf(notes[0]);

export function card(one, best) {
  const [note] = one.notes;
  if (one.notes.length > 1) return group(one);
  const classes = [one.lane, isPast(note) && "past", one.warned && "warned", note === best && "best"];
  const passage = note.kind === "module" ? note.path : note.passage;
  return h("article.card", { class: classes },
    facts(note),
    titleLink(note),
    passage && h("p.passage", {}, passage),
    note.caveats.length > 0 && h("p.caveat", {}, h("strong", {}, "Caveat "), caveatText(note.caveats.at(-1))));
}

function group(one) {
  const days = one.notes.map((note) => note.at).sort();
  const open = [currentRoute().params.open, one.id].filter(Boolean).join(",");
  return h("article.card.group", { class: one.lane },
    h("span.facts", {}, [...new Set([day(days[0]), day(days.at(-1))])].join(" – ")),
    h("strong", {}, cardName(one)),
    h("ul", {}, one.notes.slice(0, NAMED_IN_GROUP).map((note) => h("li", {}, titleLink(note)))),
    h("a.unfold", { href: hrefWith({ open, link: "" }) }, `Show all ${one.notes.length}`));
}

export function evidence(edge, notes, close) {
  const byId = new Map(notes.map((note) => [note.id, note]));
  return h("aside.evidence", { "aria-label": "Evidence", tabindex: -1 },
    h("header", {}, h("h2", {}, "Evidence"), h("button.quiet", { onclick: close }, "Close")),
    edge.links.map((link) =>
      h(".ground", {},
        pair(byId.get(link.source), link, byId.get(link.target)),
        h("blockquote", {}, capitalise(link.reason)),
        h(".verdicts", {},
          h("span.muted", {}, linkProvenance(link)),
          verdicts(link)))));
}

export const pair = (source, link, target, more = () => null) =>
  h(".pair", {},
    entry(source, more(source)),
    h("span.relation", { class: link.type }, relation(link)),
    entry(target, more(target)));
