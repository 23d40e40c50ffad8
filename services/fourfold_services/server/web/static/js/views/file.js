// One file: its lines, with the commits and incidents that explain them beside each run.

import { href, hrefWith } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { caveatText, entry, facts, filterForm, isFile, list, noteHref, section, state, titleLink, warning, withCommands } from "../components.js";
import { span } from "../format.js";
import { linkNames, sourceLink, withReferences } from "../sources.js";
import { quotedNote } from "./cards.js";

/** A reason that starts within this many lines of the last one stands under it, so that the code has few gaps. */
const SHORTEST_ROW = 6;
/** A reason's title and facts are about as tall as this many lines, and a line of its quote has about this many characters. */
const REASON_HEIGHT = 3;
const QUOTE_WIDTH = 65;
const NARROW = "(max-width: 899px)";
const NAMED_RUNS = 2;
const CAVEATS = 2;

/** The line whose history was open last. Closing that puts the focus back there. */
let explained;

export async function body({ path, note, lines }) {
  if (!path) return state("No file is named", "Open one from an answer, or put its path in the address.");
  const page = await get("file", { path, note, lines });
  const { references, reasons } = page;
  const [first, last = first] = lines ? lines.split("-").map(Number).sort((a, b) => a - b) : [];
  const ofFile = reasons.filter((reason) => !reason.lines.length);
  const caveats = page.notes.flatMap((one) => one.caveats).toReversed();
  const shown = page.lines.length > 0;
  const marks = { first, last, focused: !lines && explained?.path === page.path && explained.line };
  explained = page.answer && { path: page.path, line: first };
  return [
    h(".heading", {},
      h("div", {}, h("h1", {}, page.path),
        h("p.muted", {}, !page.limitation && "Select a line's number for its history. ", "“…” hides what may be secret.")),
      h(".controls", {},
        shown && filterForm(h("label.field", {}, "Lines",
          h("input", { name: "lines", value: lines, size: 8, placeholder: "12-14", pattern: "[1-9]\\d*(-[1-9]\\d*)?" }))),
        page.notes.length === 1 && h("a.button", { href: noteHref(page.notes[0].id) }, "Links and history"),
        page.url && sourceLink(page.url, "Open on the forge", "a.button"))),
    page.limitation && h("p.notice", {},
      withCommands(`${shown ? "These are only the lines that are stored, because" : "None of its lines is stored, and"} ${page.limitation}.`)),
    caveats.length > 0 && h(".caveats", {},
      list(caveats, CAVEATS, (caveat) => linkNames(warning("caution", "Caveat", caveatText(caveat)), references))),
    shown && h("section.panel.file", { "aria-label": "Lines and their reasons" },
      rows(page).map((row) => drawRow(row, references, marks))),
    ofFile.length > 0 && section("Commits that explain this file", list(ofFile, 5, (reason) => drawReason(reason, references))),
    page.notes.length > 1 && section("Notes from this file", list(page.notes, 10, (one) =>
      h(".entry", {}, h("a.title", { href: noteHref(one.id) }, one.title), facts(one)))),
    page.answer && explanation(withReferences(page.answer), page, [first, last]),
  ];
}

const nameOf = (lines) => `${lines[0] < lines[1] ? "Lines" : "Line"} ${span(lines)}`;
const longestRun = ({ lines }) => lines.reduce((a, b) => (b[1] - b[0] > a[1] - a[0] ? b : a));

/** Cuts the lines where a reason begins. A reason stands once, at the longest run that it is about. */
function rows({ lines, reasons }) {
  const waiting = reasons.filter((reason) => reason.lines.length).sort((a, b) => longestRun(a)[0] - longestRun(b)[0]);
  const all = [{ lines: [], reasons: [] }];
  lines.forEach((line, index) => {
    while (waiting.length && longestRun(waiting[0])[0] <= line.number) {
      if (all.at(-1).lines.length >= SHORTEST_ROW) all.push({ lines: [], reasons: [] });
      all.at(-1).reasons.push(waiting.shift());
    }
    all.at(-1).lines.push({ ...line, afterGap: line.number > (lines[index - 1]?.number ?? 0) + 1 });
  });
  return all;
}

function drawRow({ lines, reasons }, references, { first, last, focused }) {
  const drawLine = ({ number, code, comment, afterGap }) =>
    h(".row", {
      class: [afterGap && "gap", first <= number && number <= last && "chosen"],
      "data-line": number, "data-reveal": first <= number,
    },
      // The form above and the reasons reach every line, so the numbers are left out of the tab order.
      h("a.number", { href: hrefWith({ lines: number }), tabindex: -1, "data-focus": number === focused }, String(number)),
      h("span.text", {}, code, comment && h("span.comment", { class: code.trim() && "trailing" }, comment)));
  const text = h(".lines", {}, lines.map(drawLine));
  // The reasons for which the lines leave no room are folded.
  const ranked = reasons.toSorted((a, b) => b.strength - a.strength);
  let free = matchMedia(NARROW).matches ? 0 : lines.length;
  const room = Math.max(1, ranked.filter(({ note, behind }) => (free -= REASON_HEIGHT * (1 + behind.length) + note.passage.length / QUOTE_WIDTH) >= 0).length);
  const drawn = ranked.map((reason) => drawReason(reason, references));
  const folded = drawn.length > room && h("details", {}, h("summary", {}, `${drawn.length - room} more`), drawn.slice(room));
  return h(".run", {}, h(".reasons", {}, drawn.slice(0, room), folded), linkNames(text, references));
}

function drawReason({ note, lines, behind }, references) {
  const light = (on) => () => {
    for (const row of document.querySelectorAll(on ? ".file .row" : ".file .lit")) {
      row.classList.toggle("lit", on && lines.some(([a, b]) => a <= row.dataset.line && row.dataset.line <= b));
    }
  };
  const named = lines.length ? [...new Set([longestRun({ lines }), ...lines])].slice(0, NAMED_RUNS) : [];
  const about = facts({ ...note, references });
  about.append(...named.map((run) => h("a", { href: hrefWith({ lines: span(run) }) }, nameOf(run).toLowerCase())));
  const events = { onpointerenter: light(true), onpointerleave: light(false), onfocusin: light(true), onfocusout: light(false) };
  return h("article.reason", { class: [note.domain, note.kind === "incident" && "incident"], ...events },
    titleLink(note),
    note.passage && linkNames(h("p.passage", {}, withCommands(note.passage)), references),
    about,
    behind.map((other) => entry(other)));
}

function explanation(answer, { path, url }, lines) {
  const close = hrefWith({ lines: "" });
  const name = nameOf(lines);
  // The file's comments and caveats are on the screen already.
  const notes = answer.notes.filter((note) => !(isFile(note) && note.path === path));
  return h("aside.evidence", {
    "aria-label": `Why: ${name}`, tabindex: -1, "data-focus": true, onkeydown: ({ key }) => key === "Escape" && location.assign(close),
  },
    h("header", {}, h("h2", {}, sourceLink(url, name)), h("a.button.quiet", { href: close }, "Close")),
    answer.notices.map((notice) => h("p.notice", {}, withCommands(notice))),
    notes.map((note) => h(".ground", { class: note.domain }, quotedNote(note))),
    notes.length
      ? h("p.ground", {}, h("a", { href: href("why", { q: `${path}:${span(lines)}` }) }, "Show the path, with its evidence"))
      : h("p.muted", {}, `Nothing is known about ${name.toLowerCase()}.`));
}
