// The review queue's tabs, filters and pages.

import { go, href, hrefWith } from "../address.js";
import { h } from "../dom.js";
import { tabs } from "../components.js";
import { capitalise, number, withSpaces } from "../format.js";
import { PAGE } from "./review_pages.js";
import { TOPICS } from "./review_topics.js";

const EFFECTS = { warning: "Changes a warning", answer: "Changes an answer", minor: "Changes little" };

/** A tab for each topic in `counts`, and for the chosen one. */
export function topicTabs(counts, topic) {
  const all = Object.values(counts).reduce((sum, one) => sum + one, 0);
  const named = Object.entries(TOPICS).filter(([id]) => id in counts || id === topic);
  return tabs("Topics", [[undefined, { name: "All" }], ...named].map(([id, { name }]) =>
    ({ name, total: id ? (counts[id] ?? 0) : all, address: href("review", { topic: id }), current: id === topic })));
}

/** Most of a long queue can be left alone, which its length does not say. */
export const worthDoing = ({ warning = 0, answer = 0 }) =>
  h("p.stake", {}, `${number(warning + answer)} would change an answer or a warning.`);

export function filterFields({ effects, types }, { effect, type, words }) {
  const onsubmit = (event) => {
    event.preventDefault();
    go(hrefWith({ ...Object.fromEntries(new FormData(event.target)), skip: "" }));
  };
  const choice = (name, label, chosen, options) =>
    h("select", { name, "aria-label": capitalise(name), onchange: ({ target }) => target.form.requestSubmit() },
      [["", label], ...options].map(([value, text]) => h("option", { value, selected: value === chosen }, text)));
  const offered = (counts, chosen) => (id) => id in counts || id === chosen;
  return h("form.narrowing", { onsubmit, autocomplete: "off" },
    h("input", { type: "search", name: "words", value: words, placeholder: "Search", "aria-label": "Search titles and paths" }),
    choice("effect", "Any effect", effect, Object.keys(EFFECTS).filter(offered(effects, effect)).map((id) => [id, EFFECTS[id]])),
    choice("type", "Any type", type, Object.keys({ ...types, ...(type && { [type]: 0 }) }).sort().map((id) => [id, capitalise(withSpaces(id))])));
}

/** `more` says whether there is a next page. */
export function pager(total, skip, more) {
  const first = Number(skip ?? 0);
  const page = (label, start) => h("a.button", { href: hrefWith({ skip: Math.max(start, 0) }) }, label);
  return (first > 0 || more) && h("nav.verdicts.pager", { "aria-label": "Pages" },
    h("span.muted", {}, `Page ${number(Math.ceil(first / PAGE) + 1)} · ${number(total)} in all`),
    first > 0 && page("Previous", first - PAGE),
    more && page("Next", first + PAGE));
}
