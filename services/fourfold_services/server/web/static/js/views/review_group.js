// One verdict for a group: it covers the ticked items, and an item is ticked once it has been on screen.

import { href } from "../address.js";
import { h, flattenChildren } from "../dom.js";
import { action } from "../components.js";
import { capitalise, relation, withSpaces } from "../format.js";
import { noteEntry } from "./review_card.js";
import { isOnScreen } from "./review_keys.js";
import { TOPICS } from "./review_topics.js";

/** The note that a group's items share, and how they bear on it. */
export function groupHeading({ item: { notes, group, link, finding } }) {
  const what = link ? `${capitalise(relation(link, group.note))}:` : `${capitalise(withSpaces(finding.type))} against it:`;
  return h("section.panel.shared", {},
    noteEntry(notes.find((note) => note.id === group.note)),
    h(".verdicts", {}, h("strong", {}, what), h("a", { href: href("review") }, "Whole queue")));
}

export class GroupBar {
  element = h(".verdicts.together");
  #unseen = new Map();
  #observer = new IntersectionObserver((changes) => this.#tickSeen(changes), { threshold: [0.25, 0.5, 0.85, 1] });

  constructor(list) {
    this.list = list;
    list.element.addEventListener("change", () => this.draw());
  }

  watch(card) {
    this.#unseen.set(card.element, card);
    this.#observer.observe(card.element);
  }

  draw() {
    const waiting = this.list.cards.filter((card) => card.status === "waiting");
    const ticked = () => waiting.filter((card) => card.status === "waiting" && card.tick.checked);
    const { length } = ticked();
    const button = (key) => action("button", `${TOPICS[waiting[0].item.topic][key].label} these ${length}`, async () => {
      const cards = ticked();
      if (!cards.length) return;
      this.list.select(cards.at(-1), false);
      this.element.replaceChildren(h("span.muted", {}, "Sending…"));
      await this.list.give(cards, key, true);
      this.draw();
    });
    this.element.replaceChildren(...flattenChildren(
      waiting.length > 0 && h("span.muted", {}, `${length} of ${waiting.length} ticked. An item is ticked once it has been on screen.`),
      length > 0 && ["a", "r"].map(button)));
  }

  #tickSeen(changes) {
    for (const { target } of changes) {
      const card = this.#unseen.get(target);
      if (!card || !isOnScreen(target)) continue;
      card.tick.checked = true;
      this.#unseen.delete(target);
      this.#observer.unobserve(target);
      this.draw();
    }
  }
}
