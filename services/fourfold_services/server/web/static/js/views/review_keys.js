// The keys of the review queue. None gives a verdict on an item that the reader cannot see.

import { h } from "../dom.js";
import { TOPICS, VERDICT_KEYS } from "./review_topics.js";

const STEPS = { j: 1, arrowdown: 1, k: -1, arrowup: -1 };

const hint = (name, meaning) => h("span", {}, name.split(" ").map((one) => h("kbd", {}, one)), meaning);
export const keyHints = () => h("p.keys", {}, hint("J K", "move"), hint("O", "open"), hint("U", "undo"));

/** Whether nearly all of an element is in the window, or it fills half of the window. */
export function isOnScreen(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && Math.min(bottom, innerHeight) - Math.max(top, 0) >= Math.min(0.8 * height, innerHeight / 2);
}

export function handleKey(list, event) {
  const { target, repeat } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input[name], select") || !list.selected) return;
  const key = event.key.toLowerCase();
  const focused = list.cardAt(target);
  const card = focused && isOnScreen(focused.element) ? focused : undefined;
  // With no selection in sight, a key only makes one.
  const inSight = () => [list.selected, ...list.cards].find(({ element }) => isOnScreen(element)) ?? list.selected;
  if (STEPS[key] && (card || key.length === 1)) {
    event.preventDefault();
    list.select(card ? (list.cards[list.cards.indexOf(card) + STEPS[key]] ?? card) : inSight(), true);
  }
  // A key that is held down must not settle the whole list.
  if (repeat) return;
  if (key === "u") list.undo();
  if (key === "o") card?.element.querySelector("a.title").click();
  if (!VERDICT_KEYS.includes(key) || list.paused) return;
  if (!card) list.offer(inSight(), true);
  else if (card.status === "waiting" && TOPICS[card.item.topic][key]) list.give([card], key, true);
}
