// One note: its text, where it came from, its links and its history.

import { href, refresh } from "../address.js";
import { get, post } from "../api.js";
import { h, flattenChildren, prose } from "../dom.js";
import {
  action, badge, caveatText, entry, facts, fileHref, findingWarning, isFile, linkProvenance, list, pastNotice, section, state,
  titleLink, toast, warning,
} from "../components.js";
import { ORIGINS, asSentence, capitalise, day, isPast, number, relation, titleOf, withSpaces } from "../format.js";
import { linkNames, sourceLink } from "../sources.js";
import { verdicts } from "./review_verdicts.js";

const LINKS_OF_A_TYPE = 5;
const ITEMS_OF_A_VALUE = 8;
/** These attributes serve the search, and say nothing to a reader. */
const INTERNAL = ["source_lines", "names"];

export async function body({ id, as_of }) {
  if (!id) return state("No note is named", "Open one from an answer, or put its id, ref or path in the address.");
  const page = await get("note", { id, as_of });
  const { note, related, references } = page;
  const titleLinks = (ids) => ids.filter((other) => related[other]).map((other) => titleLink(related[other]));
  const context = note.context.split("\n").filter((line) => line && !note.caveats.includes(line));
  const hasLines = isFile(note) && !isPast(note) && !as_of;
  const text = [prose(page.html), context.length > 0 && h(".context", {}, h("h3", {}, "Context"), context.map((line) => h("p", {}, line)))];
  const view = h(".note", {},
    h(".heading.of-note", {},
      h("div", {}, facts({ ...note, url: page.source_url }), note.private && badge("private"), h("h1", {}, titleOf(note))),
      h(".controls", {},
        hasLines && h("a.button", { href: fileHref(note) }, "Show its lines"),
        note.kind === "incident" && h("a.button", { href: href("timeline", { incident: note.id }) }, "What changed just before"),
        h("a.button", { href: href("why", { id: note.id, as_of }) }, "Show its path"))),
    pastNotice(as_of),
    isPast(note) && warning("history", capitalise(note.status), "This note is history.",
      note.superseded_by.length > 0 && h("p", {}, "See ", titleLinks(note.superseded_by))),
    note.findings.filter((finding) => finding.state === "open").map((finding) =>
      findingWarning(finding, h("a", { href: href("review", { topic: "finding" }) }, "Review"))),
    note.caveats.map((caveat) => warning("caution", "Caveat", caveatText(caveat))),
    h(".columns", {},
      h("div", {},
        (page.html || context.length > 0) && section("Text", hasLines ? h("details", {}, h("summary", {}, "As it is stored"), text) : text),
        section("History", history(page, titleLinks, as_of))),
      h("div", {}, section("Source", source(page)), section("Links", links(page)))));
  return linkNames(view, references);
}

function source({ note, source_url }) {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const several = (values) => values.slice(0, ITEMS_OF_A_VALUE).map((value) => h("div", { class: /^[0-9a-f]{40,}$/.test(value) && "sha" }, text(value)));
  const value = (given) => !Array.isArray(given) ? text(given) : [
    several(given),
    given.length > ITEMS_OF_A_VALUE && h("details", {},
      h("summary", {}, `${number(given.length - ITEMS_OF_A_VALUE)} more`),
      h(".plain", {}, given.slice(ITEMS_OF_A_VALUE).map(text).join("\n"))),
  ];
  const rows = [
    ["File", note.path && sourceLink(source_url, note.path)],
    ["Address", note.url && sourceLink(source_url, note.url)],
    ["Repository", note.repo],
    ["Reference", note.ref],
    ["Author", note.author],
    ["Status", note.status],
    ["Recorded", day(note.recorded) + (note.source ? `, by way of ${note.source}` : "")],
    ["Tags", note.tags.join(", ")],
    ["Keywords", note.keywords.join(", ")],
    ...Object.entries(note.attributes).filter(([name, given]) => given !== null && !INTERNAL.includes(name)).map(([name, given]) =>
      [capitalise(withSpaces(name)), name === "pull_request" ? `#${given}` : value(given)]),
    ["Id", h("code", {}, note.id)],
  ];
  return h("dl", {}, rows.filter(([, content]) => flattenChildren(content).length).map(([name, content]) => [h("dt", {}, name), h("dd", {}, content)]));
}

function links({ note, related }) {
  const groups = new Map();
  const order = ["accepted", "proposed", "rejected"];
  for (const link of note.links.toSorted((a, b) => order.indexOf(a.state) - order.indexOf(b.state))) {
    const name = link.state === "rejected" ? "rejected" : relation(link, note.id);
    groups.set(name, groups.get(name) ?? []).get(name).push(link);
  }
  if (!groups.size) return h("p.muted", {}, "Nothing is linked to this note yet. Links are made as related notes arrive.");
  const row = (link) =>
    entry(related[link.source === note.id ? link.target : link.source],
      h("details", {},
        h("summary", {}, "Evidence", link.state === "proposed" && badge("proposed")),
        h("blockquote", {}, asSentence(link.reason)),
        h(".verdicts", {}, h("span.muted", {}, linkProvenance(link)), verdicts(link))));
  return [...groups].map(([name, own]) =>
    [h("h3", {}, capitalise(name), " ", h("span.total", {}, number(own.length))), list(own, LINKS_OF_A_TYPE, row)]);
}

function history({ changes, change_count }, titleLinks, asOf) {
  if (!changes.length) return h("p.muted", {}, "Unchanged since it was first recorded.");
  const left = change_count - changes.length;
  return [
    h("ol.changes", {}, changes.map((one) => change(one, titleLinks, asOf))),
    left > 0 && h("p.muted", {}, `${number(left)} earlier changes are not shown here. `, h("code", {}, "fourfold show --json"), " has them all."),
  ];
}

function change({ at, author, revision, differences }, titleLinks, asOf) {
  const undo = async () => {
    await post("verdict", { action: "undo", id: revision.id });
    toast("Revision undone. No judge will make it again.");
    refresh();
  };
  const by = revision ? ORIGINS[revision.judge] : author;
  return h("li", {},
    h(".verdicts", {},
      h("span", {},
        h("strong", {}, revision ? `Revised: ${revision.trigger}` : "Edited at its source"),
        h("span.muted", {}, ` · ${day(at)}`, by && ` · by ${by}`, revision?.until && ` · held until ${day(revision.until)}`)),
      revision?.undone ? badge("undone") : revision && !asOf && action("button", "Undo", undo)),
    revision?.evidence.length > 0 && h("p.cited", {}, h("span.muted", {}, "Evidence"), titleLinks(revision.evidence)),
    differences.map(({ field, before, after }) =>
      h(".difference", {}, side(`${capitalise(withSpaces(field))} before`, "del", before), side("After", "ins", after))));
}

const side = (label, mark, pieces) =>
  h("div", {}, h("span.label", {}, label), h("p.plain", {},
    pieces.length ? pieces.map(({ text, changed }) => (changed ? h(mark, {}, text) : text)) : h("span.muted", {}, "Nothing")));
