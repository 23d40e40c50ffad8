// Review: the queue of items that need a verdict, and the history of those given.

import { href } from "../address.js";
import { token } from "../api.js";
import { h, flattenChildren } from "../dom.js";
import { state } from "../components.js";
import { filterFields, pager, topicTabs, worthDoing } from "./review_controls.js";
import { GroupBar, groupHeading } from "./review_group.js";
import { pastVerdicts } from "./review_history.js";
import { handleKey, keyHints } from "./review_keys.js";
import { CardList } from "./review_list.js";

/** Back finds this many pages of the queue as they were left. */
const KEPT_PAGES = 10;
/** By entry of the browser's history and by token. */
const pages = new Map();

export const frame = ({ show }) =>
  h(".heading.of-review", {},
    h("h1", {}, show === "history" ? "Verdicts" : "Review"),
    show !== "history" && keyHints(),
    show === "history" ? h("a.button", { href: href("review") }, "Queue") : h("a.button", { href: href("review", { show: "history" }) }, "History"));

export async function body(params) {
  if (params.show === "history") return pastVerdicts(params);
  const review = history.state?.review ?? Math.random();
  history.replaceState({ ...history.state, review }, "");
  const key = `${review} ${token.get()}`;
  const page = pages.get(key) ?? queuePage(params);
  // A kept page still holds the filter that was entered to leave it.
  page.fields.firstChild?.reset();
  await page.list.load();
  pages.set(key, page);
  if (pages.size > KEPT_PAGES) pages.delete(pages.keys().next().value);
  return page.parts;
}

function queuePage({ topic, effect, type, words, group, skip }) {
  const filters = { topic, effect, type, words, group, skip };
  const [top, fields, bottom] = [h("div"), h("div"), h("div")];
  /** A topic keeps its tab when its last item is settled, so that the list does not move. */
  let known = {};
  const onload = (queue) => {
    known = { ...Object.fromEntries(Object.keys(known).map((id) => [id, 0])), ...queue.counts };
    const [first] = list.cards;
    const summary = [topicTabs(known, topic), first && worthDoing(queue.effects)];
    top.replaceChildren(...flattenChildren(group && first ? groupHeading(first) : summary));
    if (!group && !fields.firstChild && Object.keys(known).length) fields.append(filterFields(queue, filters));
    bottom.replaceChildren(...flattenChildren(!first && emptyState(queue), pager(queue.total, skip, queue.more)));
    bar?.draw();
  };
  const list = new CardList(filters, { onload, oncard: (card) => bar?.watch(card) });
  const bar = group ? new GroupBar(list) : undefined;
  return { list, fields, parts: [h(".choosing", {}, top, fields), list.element, bar?.element, bottom] };
}

const emptyState = ({ counts }) =>
  Object.keys(counts).length
    ? state("Nothing waits here", "Other items do.", h("a.button", { href: href("review") }, "Show the whole queue"))
    : state("Nothing waits for review", "Conflicts, doubtful links and suggestions appear here as notes arrive. Run `fourfold ingest .` to read what is new.");

addEventListener("keydown", (event) => {
  const shown = [...pages.values()].find(({ list }) => list.element.isConnected);
  if (shown && document.querySelector("main").ariaBusy === "false") handleKey(shown.list, event);
});
