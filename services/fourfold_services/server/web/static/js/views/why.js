// Why: a question, and its answer as a path through the four domains.

import { go, href, hrefWith } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { dateControl, facts, findingWarning, noteHref, pastNotice, section, state } from "../components.js";
import { count, titleOf } from "../format.js";
import { diagram } from "./diagram.js";
import { groupIntoCards, mainEdges } from "./grouping.js";

/** As many notes as `fourfold why` gives, and the most that the library gives. */
const DEFAULT_LIMIT = 8;
const MAX_LIMIT = 100;

export function frame({ q }) {
  const input = h("input", {
    type: "search", name: "q", value: q, required: true, autocomplete: "off", "data-focus": !q,
    "aria-label": "A question, a path or a sha", placeholder: "Ask a question, or give a path or a sha",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    go(href("why", { q: input.value.trim(), as_of: event.target.elements.as_of?.value }));
  };
  return [
    q ? h("h1.unseen", {}, "Why") : h(".welcome", {},
      h("h1", {}, "Why is it this way?"),
      h("p.muted", {}, "Follow a requirement to its decision, its code and what happened in production, with the evidence for every step.")),
    h("form.ask", { role: "search", class: !q && "alone", onsubmit },
      h(".question", {}, input, h("button.primary", {}, "Ask")), q && dateControl("As of", "as_of")),
  ];
}

export async function body({ q, as_of, limit = DEFAULT_LIMIT, open, links }) {
  if (!q) return recentNotes();
  const answer = await get("why", { q, as_of, limit });
  const notices = [pastNotice(as_of), answer.notices.map((notice) => h("p.notice", {}, notice))];
  if (!answer.notes.length) {
    const advice = "Try other words, a file's path from the repository's root, or a commit's sha.";
    return [notices, state(`Nothing relevant ${as_of ? "was known by then" : "is known"}`, advice)];
  }
  const { cards, edges } = groupIntoCards(answer, open?.split(",") ?? []);
  const main = mainEdges({ cards, edges });
  const hiddenLinks = edges.length - main.length;
  const full = answer.notes.length >= limit && limit < MAX_LIMIT;
  return [
    notices,
    answer.findings.map((finding) =>
      findingWarning(finding, h("a", { href: noteHref(finding.note) }, "Open the note"))),
    diagram(answer, { cards, edges: links === "all" ? edges : main }),
    h("p.legend", {},
      h("span", {}, edges.length ? "Select a link to see its evidence. A dashed one is only proposed." : "No link joins these notes."),
      hiddenLinks > 0 && (links === "all"
        ? h("a", { href: hrefWith({ links: "", link: "" }) }, "Show only the main links")
        : h("a", { href: hrefWith({ links: "all" }) }, `Show ${count(hiddenLinks, "more link")}`)),
      open && h("a", { href: hrefWith({ open: "", link: "" }) }, "Fold the groups"),
      full && h("a", { href: hrefWith({ limit: Math.min(MAX_LIMIT, 2 * limit) }) }, "Show more notes")),
  ];
}

async function recentNotes() {
  const { events } = await get("timeline", { limit: 6 });
  const start = ({ note }) =>
    h("li.entry", {}, h("a.title", { href: href("why", { q: note.id }) }, titleOf(note)), facts(note));
  return events.length
    ? h(".beginnings", {}, section("Or start from something recent", h("ul.rows", {}, events.map(start))))
    : state("No decisions, deploys or incidents yet", "Ask about a file or a commit, or run `fourfold ingest .` to read this repository's records.");
}
