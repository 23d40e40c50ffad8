// Links to the forge and the tracker. Their addresses are stored data, so only http(s) ones are followed.

import { h } from "./dom.js";

export const isWebAddress = (url) => /^https?:\/\//i.test(url ?? "");

/** A link that leaves the page, or only its text if there is no address to follow. */
export const sourceLink = (url, text, tag = "a.source") =>
  isWebAddress(url) ? h(tag, { href: url, target: "_blank", rel: "noopener noreferrer" }, text) : h("span", {}, text);

/** A view links hundreds of texts by the same references. */
const patterns = new WeakMap();

/** A pattern for the names in `references`, which the server gives with their addresses. */
function namesPattern(references) {
  if (!patterns.has(references)) {
    const names = Object.keys(references).sort((a, b) => b.length - a.length);
    const escaped = names.map((name) => name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
    patterns.set(references, new RegExp(`(?<![\\w&#./-])(${escaped.join("|") || "(?!)"})(?![\\w/-]|\\.\\w)`));
  }
  return patterns.get(references);
}

export const namesIn = (text, references = {}) => text.split(namesPattern(references)).filter((_, index) => index % 2);

/** Turn the shas, requests and paths in an element's text into links, and return the element. */
export function linkNames(element, references = {}) {
  const pattern = namesPattern(references);
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  for (const text of texts.filter((text) => !text.parentElement.closest("a, button, summary, pre"))) {
    const parts = text.data.split(pattern);
    if (parts.length > 1) text.replaceWith(...parts.map((part, index) => (index % 2 ? sourceLink(references[part], part) : part)));
  }
  return element;
}

/** An answer of the API, in which each note and link has its own `references`. */
export const withReferences = ({ notes, links, references, unstored, ...rest }) => ({
  ...rest,
  references,
  notes: notes.map((note) => ({ ...note, references: references[note.id], unstored: unstored.includes(note.id) })),
  links: links.map((link) => ({ ...link, references: references[link.source] })),
});
