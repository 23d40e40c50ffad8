// One file: its caveats, its lines with their reasons, and the history of the lines that are chosen.

import { go, href, hrefWith } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { caveatText, facts, filterForm, isFile, list, noteHref, section, state, warning, withCommands } from "../components.js";
import { span } from "../format.js";
import { linkNames, sourceLink, withReferences } from "../sources.js";
import { quotedNote } from "./cards.js";
import { drawReason, fileLines, nameOf } from "./file_lines.js";

const CAVEATS = 2;
const COMMITS = 3;
const NOTES = 10;

/** The line whose history was open last. Closing that puts the focus back there. */
let explained;

export async function body({ path, note, lines }) {
  if (!path) return state("No file is named", "Open one from an answer, or put its path in the address.");
  const page = await get("file", { path, note, lines });
  const { references, limitation, notes } = page;
  const [first, last = first] = lines ? lines.split("-").map(Number).sort((a, b) => a - b) : [];
  const focused = !lines && explained?.path === path && explained.line;
  explained = lines && { path, line: first };
  const ofFile = page.reasons.filter((reason) => !reason.lines.length);
  const caveats = notes.flatMap((one) => one.caveats).toReversed();
  const hasLines = page.lines.length > 0;
  const limited = `${hasLines ? "These are only the lines that are stored, because" : "None of its lines is stored, and"} ${limitation}.`;
  return [
    h(".heading", {},
      h("div", {}, h("h1", {}, path), h("p.muted", {}, !limitation && "Select a line's number for its history. ", "“…” hides what may be secret.")),
      h(".controls", {},
        hasLines && filterForm(h("label.field", {}, "Lines",
          h("input", { name: "lines", value: lines, size: 8, placeholder: "12-14", pattern: "[1-9]\\d*(-[1-9]\\d*)?" }))),
        notes.length === 1 && h("a.button", { href: noteHref(notes[0].id) }, "Links and history"),
        page.url && sourceLink(page.url, "Open on the forge", "a.button"))),
    limitation && h("p.notice", {}, withCommands(limited)),
    caveats.length > 0 && h(".caveats", {},
      list(caveats, CAVEATS, (caveat) => linkNames(warning("caution", "Caveat", caveatText(caveat)), references))),
    ofFile.length > 0 && section("Commits that explain this file", list(ofFile, COMMITS, (reason) => drawReason(reason, references))),
    hasLines && fileLines(page, { first, last, focused }),
    notes.length > 1 && section("Notes from this file", list(notes, NOTES, (one) =>
      h(".entry", {}, h("a.title", { href: noteHref(one.id) }, one.title), facts(one)))),
    lines && historyPanel(page, [first, last]),
  ];
}

function historyPanel({ answer, limitation, path, url }, lines) {
  const close = hrefWith({ lines: "" });
  // The file's comments and caveats are on the screen already.
  const notes = answer ? withReferences(answer).notes.filter((note) => !(isFile(note) && note.path === path)) : [];
  const none = limitation ? `The history of a line cannot be shown, because ${limitation}.`
    : answer ? "Nothing is known of its history." : "The file is not that long.";
  return h("aside.evidence", { "aria-label": `Why: ${nameOf(lines)}`, tabindex: -1, "data-focus": true, onkeydown: ({ key }) => key === "Escape" && go(close) },
    h("header", {}, h("h2", {}, sourceLink(url, nameOf(lines))), h("a.button.quiet", { href: close }, "Close")),
    answer?.notices.map((notice) => h("p.notice", {}, withCommands(notice))),
    notes.map((note) => h(".ground", {}, quotedNote(note))),
    notes.length
      ? h("p.ground", {}, h("a", { href: href("why", { q: `${path}:${span(lines)}` }) }, "Show the path, with its evidence"))
      : h("p.muted", {}, withCommands(none)));
}
