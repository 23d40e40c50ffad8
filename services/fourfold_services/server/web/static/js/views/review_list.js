// A page of the review queue as somebody works through it: its cards, the selection and the verdicts given.

import { h } from "../dom.js";
import { toast } from "../components.js";
import { asSentence, count } from "../format.js";
import { Card } from "./review_card.js";
import { pageReader } from "./review_pages.js";
import { TOPICS } from "./review_topics.js";
import { give, takeBack } from "./review_verdicts.js";

/** A key that comes this soon after the selection has moved by itself was not meant for the new item. */
const PAUSE_MS = 400;
/** The newest cards that are kept up to date. Their ids must fit in an address. */
const WATCHED = 200;

export class CardList {
  cards = [];
  element = h("ol.matters", { onfocusin: ({ target }) => this.#mark(this.cardAt(target)) });
  /** The verdicts given here, newest last: each one's cards, and a promise of its id. */
  #given = [];
  /** Grows with each request, so that a list which was read before a verdict is not shown after it. */
  #requests = 0;
  #pause;

  /** `onload(queue)` is called with each reply, `oncard(card)` with each new card. */
  constructor(filters, { onload, oncard }) {
    Object.assign(this, { filters, onload, oncard, read: pageReader(filters) });
  }

  cardAt = (element) => this.cards.find((card) => card.element.contains(element));

  /** Bring the cards up to date. None moves or leaves, and new items come last. */
  async load() {
    const request = ++this.#requests;
    const watched = this.cards.slice(-WATCHED);
    const queue = await this.read(idsOf(this.cards), idsOf(watched));
    if (request !== this.#requests) return;
    const items = new Map(queue.matters.map((item) => [item.id, item]));
    for (const card of watched) card.update(items.get(card.item.id));
    for (const card of this.cards) items.delete(card.item.id);
    for (const item of items.values()) {
      const card = new Card(item, Boolean(this.filters.group), (one, key) => this.give([one], key));
      this.cards.push(card);
      this.element.append(card.element);
      this.oncard(card);
    }
    queue.pass(idsOf(this.cards));
    if (!this.selected) this.#mark(this.cards[0]);
    this.onload(queue);
  }

  /** Give one verdict on these cards. `scroll` says whether the page may move to the next one. */
  async give(cards, key, scroll = false) {
    const { done, choice } = TOPICS[cards[0].item.topic][key];
    for (const card of cards) card.send("Sending…");
    const sent = this.#send(give(cards.map(({ item }) => ({ ...choice(item), seen: item.seen }))));
    const verdict = { cards, done, id: sent.then((reply) => reply.verdict, () => null) };
    this.#given.push(verdict);
    try {
      const reply = await sent;
      if (verdict.undone) return;
      verdict.done = [done, ...consequences(reply, cards)].join(" ");
      this.#settle(verdict);
    } catch (error) {
      // It stays selected, with the reason.
      for (const card of cards) card.wait();
      report(cards, error);
      return this.#reload();
    }
    if (cards.includes(this.selected)) this.#moveOn(scroll);
    const { selected } = this;
    await this.#reload();
    // The next item may have been settled along with these, or have come only now.
    if (this.selected === selected && ["settled", "gone"].includes(selected.status)) this.#moveOn(scroll);
  }

  /** Take back a verdict, by default the last. If it is still on its way, this waits for it. */
  async undo(verdict = this.#given.at(-1)) {
    if (!verdict) return toast("No verdict was given on this page. History has the earlier ones.");
    this.#given = this.#given.filter((other) => other !== verdict);
    verdict.undone = true;
    // At once, so that the next key is for this item however slow the server is.
    this.select(verdict.cards[0], true);
    const open = verdict.cards.filter((card) => ["sending", "settled"].includes(card.status));
    for (const card of open) card.send("Taking back…");
    const id = await verdict.id;
    if (!id) return toast("That verdict was not applied, so there is nothing to take back.");
    try {
      await this.#send(takeBack(id));
      for (const card of open) card.wait();
    } catch (error) {
      verdict.undone = false;
      if (error.status !== 409) this.#given.push(verdict);
      this.#settle({ ...verdict, cards: open });
      report(verdict.cards, error);
    }
    await this.#reload();
  }

  select(card, scroll) {
    this.#mark(card);
    card.element.focus({ preventScroll: true });
    if (scroll) card.element.scrollIntoView({ block: "nearest" });
  }

  /** Select a card that the reader did not choose. */
  offer(card, scroll) {
    this.select(card, scroll);
    this.element.classList.add("paused");
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.element.classList.remove("paused"), PAUSE_MS);
  }

  get paused() {
    return this.element.classList.contains("paused");
  }

  #mark(card) {
    this.selected?.element.removeAttribute("data-focus");
    (this.selected = card)?.element.setAttribute("data-focus", "");
  }

  #moveOn(scroll) {
    const next = this.cards.slice(this.cards.indexOf(this.selected)).find((card) => card.status === "waiting");
    // Somebody who has gone on to type a filter keeps the focus.
    if (next && !document.activeElement.matches("input[name], select")) this.offer(next, scroll);
  }

  #settle(verdict) {
    const label = verdict.cards.length > 1 ? `Undo all ${verdict.cards.length}` : "Undo";
    const known = this.#given.find((other) => other.id === verdict.id);
    for (const card of verdict.cards) card.settle(verdict.done, label, known && (() => this.undo(known)));
  }

  #send(request) {
    this.#requests += 1;
    return request.finally(() => (this.#requests += 1));
  }

  #reload = () => this.load().catch((error) => toast(asSentence(error.message), "failed"));
}

const idsOf = (cards) => cards.map(({ item }) => item.id);

function report(cards, { message }) {
  if (cards.length > 1) toast(asSentence(message), "failed");
  else cards[0].warn(asSentence(message));
}

/** Sentences for what followed from a verdict. */
function consequences({ findings, revisions }, cards) {
  const others = findings.filter((finding) => !cards.some(({ item }) => item.id === finding.id));
  const open = others.filter((finding) => finding.state === "open").length;
  return [
    revisions.length > 0 && `It revised ${count(revisions.length, "note")}.`,
    open > 0 && `It raised or changed ${count(open, "finding")}.`,
    others.length > open && `It resolved ${count(others.length - open, "finding")}.`,
  ].filter(Boolean);
}
