// The diagram's cards, for a note or a group of notes, and the panel with an edge's evidence.

import { currentRoute, hrefWith } from "../address.js";
import { h } from "../dom.js";
import { caveatText, entry, facts, linkProvenance, titleLink, verbatim } from "../components.js";
import { count, day, isPast, kindOf, relation, titleOf } from "../format.js";
import { linkNames } from "../sources.js";
import { verdicts } from "./review_verdicts.js";

const NAMED_IN_GROUP = 3;

export const cardName = ({ notes }) =>
  notes.length > 1 ? count(notes.length, kindOf(notes[0].kind)) : titleOf(notes[0]);

/** A note that leads with its reason, whole. One that has no more words than its title leads with that. */
export const quotedNote = (note) =>
  linkNames(h(".quoted", { class: isPast(note) && "past" },
    note.passage && h("blockquote", {}, verbatim(note.passage)),
    entry(note),
    note.caveats.map(caveat)), note.references);

const caveat = (text) => h("p.caveat", {}, h("strong", {}, "Caveat "), caveatText(text));

/** The best note is quoted above the diagram, so its card has only its name. */
export function card(one, best) {
  const [note] = one.notes;
  if (one.notes.length > 1) return group(one);
  const classes = [one.lane, isPast(note) && "past", one.warned && "warned", note === best && "best"];
  return linkNames(h("article.card", { class: classes },
    titleLink(note),
    facts(note),
    note === best ? h("p.passage", {}, "The answer above") : [
      note.passage && h("p.passage", {}, verbatim(note.passage)),
      note.caveats.slice(-1).map(caveat),
    ]), note.references);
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
        linkNames(h("blockquote", {}, verbatim(link.reason)), link.references),
        h(".verdicts", {},
          h("span.muted", {}, linkProvenance(link)),
          verdicts(link)))));
}

export const pair = (source, link, target, more = () => null) =>
  h(".pair", {},
    entry(source, more(source)),
    h("span.relation", { class: link.type }, relation(link)),
    entry(target, more(target)));
