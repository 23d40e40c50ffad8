// Why: a question, and its answer as a path through the four domains.

import { go, href, varied } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { dateControl, facts, findingWarning, noteHref, pastNotice, section, state } from "../parts.js";
import { count, titleOf } from "../words.js";
import { diagram } from "./diagram.js";
import { folded, mainEdges } from "./folding.js";

/** As many notes as `fourfold why` gives, and the most that the library gives. */
const USUAL = 8;
const MOST = 100;

export function frame({ q, as_of }) {
  const input = h("input", {
    type: "search", name: "q", value: q, required: true, autocomplete: "off", "data-focus": !q,
    "aria-label": "A question, a path or a sha", placeholder: "Ask a question, or give a path or a sha",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    go(href("why", { q: input.value.trim(), as_of }));
  };
  const form = h("form", { role: "search", onsubmit }, input, h("button.primary", {}, "Ask"));
  return [
    q ? h("h1.unseen", {}, "Why") : h(".welcome", {},
      h("h1", {}, "Why is it this way?"),
      h("p.muted", {}, "Follow a requirement to its decision, its code and what happened in production, with the evidence for every step.")),
    h(".ask", { class: !q && "alone" }, form, q && dateControl("As of", "as_of")),
  ];
}

export async function body({ q, as_of, limit = USUAL, open, links }) {
  if (!q) return beginnings();
  const answer = await get("why", { q, as_of, limit });
  const notices = [pastNotice(as_of), answer.notices.map((notice) => h("p.notice", {}, notice))];
  if (!answer.notes.length) {
    const advice = "Try other words, a file's path from the repository's root, or a commit's sha.";
    return [notices, state(`Nothing relevant ${as_of ? "was known by then" : "is known"}`, advice)];
  }
  const { cards, edges } = folded(answer, open?.split(",") ?? []);
  const main = mainEdges({ cards, edges });
  const spare = edges.length - main.length;
  const full = answer.notes.length >= limit && limit < MOST;
  return [
    notices,
    answer.findings.map((finding) =>
      findingWarning(finding, h("a", { href: noteHref(finding.note) }, "Open the note"))),
    diagram(answer, { cards, edges: links === "all" ? edges : main }),
    h("p.legend", {},
      h("span", {}, edges.length ? "Select a link to see its evidence. A dashed one is only proposed." : "No link joins these notes."),
      spare > 0 && (links === "all"
        ? h("a", { href: varied({ links: "", link: "" }) }, "Show only the main links")
        : h("a", { href: varied({ links: "all" }) }, `Show ${count(spare, "more link")}`)),
      open && h("a", { href: varied({ open: "", link: "" }) }, "Fold the groups"),
      full && h("a", { href: varied({ limit: Math.min(MOST, 2 * limit) }) }, "Show more notes")),
  ];
}

async function beginnings() {
  const { events } = await get("timeline", { limit: 6 });
  const start = ({ note }) =>
    h("li.entry", {}, h("a.title", { href: href("why", { q: note.id }) }, titleOf(note)), facts(note));
  return events.length
    ? h(".beginnings", {}, section("Or start from something recent", h("ul.rows", {}, events.map(start))))
    : state("No decisions, deploys or incidents yet", "Ask about a file or a commit, or run `fourfold ingest .` to read this repository's records.");
}
