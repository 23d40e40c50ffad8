// Why: a question, the reason in the project's words, and the path to it through the four domains.

import { go, href, hrefWith, replaceParams } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { findingWarning, noteHref, pastNotice, state, withCommands } from "../components.js";
import { dateControl } from "../date_control.js";
import { count, titleOf } from "../format.js";
import { linkNames, withReferences } from "../sources.js";
import { quotedNote } from "./cards.js";
import { diagram } from "./diagram.js";
import { groupIntoCards, mainEdges } from "./grouping.js";
import { startPage } from "./start.js";

/** As many notes as `fourfold why` gives, and the most that the library gives. */
const DEFAULT_LIMIT = 8;
const MAX_LIMIT = 100;

/** `id` names a note to start from. Unlike a question, it is never shown. */
export function frame({ q, id }) {
  const asked = Boolean(q || id);
  const input = h("input", {
    type: "search", name: "q", value: q, required: !id, autocomplete: "off", "data-focus": !asked,
    "aria-label": "A question, a path or a sha", placeholder: "Ask, or give a path:line",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    const question = input.value.trim();
    go(href("why", { q: question, id: !question && id, as_of: event.target.elements.as_of?.value }));
  };
  return h("form.ask", { role: "search", class: !asked && "alone", onsubmit },
    h(".question", {}, input, h("button.primary", {}, "Ask")), asked && dateControl("As of", "as_of"));
}

export async function body({ q, id, as_of, limit = DEFAULT_LIMIT, open, links }) {
  if (!q && !id) return startPage();
  const answer = withReferences(await get("why", { q: q ?? id, as_of, limit }));
  const [best] = answer.notes;
  if (!best) return [pastNotice(as_of), nothingKnown(q ? answer.notices : [], as_of)];
  // An address from elsewhere may have a note's id for its question.
  if (q === best.id && location.hash.includes(q)) replaceParams({ q: "", id: (id = q) });
  return [
    h("h1.unseen", {}, id ? `Why: ${titleOf(best)}` : "Why"),
    pastNotice(as_of),
    h("section.panel.lead", { class: best.domain, "aria-label": "Best answer" }, quotedNote(best)),
    answer.notices.map((notice) => linkNames(h("p.notice", {}, withCommands(notice)), best.references)),
    answer.findings.map((finding) =>
      linkNames(findingWarning(finding, h("a", { href: noteHref(finding.note) }, "Open the note")), answer.references[finding.note])),
    answer.notes.length > 1 && path(answer, limit, open, links),
  ];
}

const nothingKnown = (notices, asOf) =>
  state(asOf ? "Nothing was known about this by then" : "Nothing is known about this",
    [...notices, "Try other words, a file's path from the repository's root, or a commit's sha."].join(" "),
    h("a.button", { href: href("why") }, "See what is stored"));

function path(answer, limit, open, links) {
  const { cards: [best, ...others], edges } = groupIntoCards(answer, open?.split(",") ?? []);
  // The best note is quoted above, so it needs a card only as the end of a link.
  const cards = edges.some(({ source, target }) => [source, target].includes(best.id)) ? [best, ...others] : others;
  const main = mainEdges({ cards, edges });
  const hiddenLinks = edges.length - main.length;
  const full = answer.notes.length >= limit && limit < MAX_LIMIT;
  return [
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
