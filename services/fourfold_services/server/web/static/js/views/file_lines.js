// A file's lines in rows, each with its reasons beside it.

import { hrefWith } from "../address.js";
import { h } from "../dom.js";
import { entry, facts, titleLink, verbatim } from "../components.js";
import { span } from "../format.js";
import { linkNames } from "../sources.js";

/** A reason that starts within this many lines of the last one stands under it, so that the code has few gaps. */
const SHORTEST_ROW = 6;
/** A reason's title and facts are about as tall as this many lines, and a line of its quote has about this many characters. */
const REASON_HEIGHT = 3;
const QUOTE_WIDTH = 65;
const NARROW = "(max-width: 899px)";
const NAMED_RUNS = 2;

export const nameOf = (lines) => `${lines[0] < lines[1] ? "Lines" : "Line"} ${span(lines)}`;
const runLink = (run) => h("a", { href: hrefWith({ lines: span(run) }) }, nameOf(run).toLowerCase());
const longestRun = ({ lines }) => lines.reduce((a, b) => (b[1] - b[0] > a[1] - a[0] ? b : a));

/** `marks` has the `first` and `last` chosen line, and the one to be `focused`. */
export const fileLines = (page, marks) =>
  h("section.panel.file", { "aria-label": "Lines and their reasons" }, rows(page).map((row) => drawRow(row, page.references, marks)));

/** Cuts the lines at each stored section, or else where a reason begins. A reason stands once, at its longest run. */
function rows({ lines, reasons, limitation }) {
  const waiting = reasons.filter((reason) => reason.lines.length).sort((a, b) => longestRun(a)[0] - longestRun(b)[0]);
  const all = [];
  lines.forEach((line, index) => {
    const due = waiting.splice(0, waiting.findLastIndex((reason) => longestRun(reason)[0] <= line.number) + 1);
    const startsRow = !index || line.heading || (!limitation && due.length > 0 && all.at(-1).lines.length >= SHORTEST_ROW);
    if (startsRow) all.push({ heading: line.heading, lines: [], reasons: [] });
    all.at(-1).reasons.push(...due);
    all.at(-1).lines.push({ ...line, afterGap: line.number > (lines[index - 1]?.number ?? 0) + 1 });
  });
  return all;
}

function drawRow({ heading, lines, reasons }, references, { first, last, focused }) {
  const marked = (from, to) => ({ class: first <= to && from <= last && "chosen", "data-reveal": first <= to });
  const drawLine = ({ number, code, comment, afterGap }) =>
    h(afterGap ? ".row.gap" : ".row", { ...marked(number, number), "data-line": number },
      // The view's form and the reasons reach every line, so the numbers are left out of the tab order.
      h("a.number", { href: hrefWith({ lines: number }), tabindex: -1, "data-focus": number === focused }, String(number)),
      h("span.text", {}, code, comment && !heading && h("span.comment", { class: code.trim() && "trailing" }, comment)));
  // A stored section is a comment and the few lines that it is about, so the comment is their reason.
  const said = heading ? lines.filter((line) => line.comment) : [];
  const saidAt = [said[0]?.number, said.at(-1)?.number];
  const comment = said.length > 0 && h(".reason", marked(...saidAt),
    linkNames(h("p", {}, verbatim(said.map((line) => line.comment).join(" "))), references),
    h("span.facts", {}, "Comment", runLink(saidAt)));
  const text = h(".lines", {}, heading && h("p.symbol", {}, heading), lines.filter((line) => !heading || line.code).map(drawLine));
  return h(".run", {}, h(".reasons", {}, comment, fitted(reasons, lines.length, references)), linkNames(text, references));
}

/** The reasons that explain most. Those for which the lines leave no room are folded. */
function fitted(reasons, lines, references) {
  const ranked = reasons.toSorted((a, b) => b.strength - a.strength);
  const heightOf = ({ note, behind }) => REASON_HEIGHT * (1 + behind.length) + note.passage.length / QUOTE_WIDTH;
  let free = matchMedia(NARROW).matches ? 0 : lines;
  const room = Math.max(1, ranked.filter((reason) => (free -= heightOf(reason)) >= 0).length);
  const drawn = ranked.map((reason) => drawReason(reason, references));
  return [drawn.slice(0, room), drawn.length > room && h("details", {}, h("summary", {}, `${drawn.length - room} more`), drawn.slice(room))];
}

export function drawReason({ note, lines, behind }, references) {
  const light = (on) => () => {
    for (const row of document.querySelectorAll(on ? ".file .row" : ".file .lit")) {
      row.classList.toggle("lit", on && lines.some(([a, b]) => a <= row.dataset.line && row.dataset.line <= b));
    }
  };
  const about = facts({ ...note, references });
  if (lines.length) about.append(...[...new Set([longestRun({ lines }), ...lines])].slice(0, NAMED_RUNS).map(runLink));
  return h("article.reason", { onpointerenter: light(true), onpointerleave: light(false), onfocusin: light(true), onfocusout: light(false) },
    titleLink(note),
    note.passage && linkNames(h("p.passage", {}, verbatim(note.passage)), references),
    about,
    behind.map((other) => entry(other)));
}
