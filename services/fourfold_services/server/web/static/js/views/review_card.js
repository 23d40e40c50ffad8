// One item of the review queue. It keeps its place once it is settled, so that nothing moves under the pointer.

import { href } from "../address.js";
import { h, flattenChildren } from "../dom.js";
import { action, badge, entry, linkProvenance } from "../components.js";
import { asSentence, capitalise, number, relation, withSpaces } from "../format.js";
import { TOPICS, VERDICT_KEYS } from "./review_topics.js";

export class Card {
  /** One of waiting, sending, settled, and gone: settled by somebody else, or along with another item. */
  status = "waiting";
  element = h("li.matter", { tabindex: 0 });
  #body = h(".claim");
  #foot = h(".verdicts");
  #stake = h("p.stake");
  #alike = h("a");
  #notice = h("p.refusal", { role: "alert" });

  /** `give(card, key)` is called for a button. In a group's list, the card has a box to tick. */
  constructor(item, grouped, give) {
    this.give = give;
    this.tick = grouped && h("input", { type: "checkbox" });
    this.element.append(this.#body, this.#notice, this.#foot);
    this.#draw(item);
    this.wait();
  }

  /** Take in what the server now says of this item: nothing, if it no longer waits. */
  update(item) {
    if (this.status === "sending") return;
    if (!item) return this.status === "waiting" && this.#show("gone", h("span.muted", {}, "This no longer waits for a verdict."));
    if (item.seen !== this.item.seen) {
      if (this.status === "waiting") this.warn("This has changed since it was first shown.");
      if (this.tick) this.tick.checked = false;
      this.#draw(item);
    }
    // Other verdicts change what is at stake, which must not move the cards below.
    if (item.stake !== this.item.stake) this.#stake.style.minHeight = `${this.#stake.getBoundingClientRect().height}px`;
    this.#describe(item);
    if (this.status !== "waiting") this.wait();
  }

  wait() {
    const { topic } = this.item;
    const buttons = VERDICT_KEYS.filter((key) => TOPICS[topic][key]).map((key) => {
      const button = action("button", TOPICS[topic][key].label, () => this.give(this, key));
      button.dataset.key = button.ariaKeyShortcuts = key;
      button.title = TOPICS[topic][key].hint ?? "";
      return button;
    });
    const others = this.tick ? h("label.check", {}, this.tick, "With the group") : this.#alike;
    this.#show("waiting", h("span", {}, others), buttons);
  }

  send(text) {
    this.warn("");
    this.#show("sending", h("span.muted", {}, text));
  }

  settle(text, undoLabel, undo) {
    this.#show("settled", h("strong", { role: "status" }, text), undo && action("button.quiet", undoLabel, undo));
  }

  warn(text) {
    this.#notice.textContent = text;
  }

  #show(status, ...content) {
    // The focus would be lost with the button that has it.
    if (this.#foot.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    this.status = this.element.dataset.status = status;
    this.#foot.replaceChildren(...flattenChildren(content));
  }

  #describe(item) {
    const { topic, finding, effect, stake, group } = (this.item = item);
    const name = finding ? capitalise(withSpaces(finding.type)) : TOPICS[topic].one;
    this.#stake.replaceChildren(badge(name, finding ? "danger" : effect === "warning" && "caution"), " ", stake || "It would change little.");
    this.#alike.hidden = !group;
    if (group) Object.assign(this.#alike, { href: href("review", { group: group.id }), textContent: `See all ${number(group.size)} alike` });
  }

  #draw(item) {
    const { notes, finding, link, reason, effect, group } = item;
    this.#describe(item);
    const text = finding?.sentence ?? link?.reason ?? reason;
    // A group's own note stands above its list.
    const shown = notes.map((note) => !(this.tick && note.id === group?.note) && noteEntry(note));
    const arrow = link && h("span.relation", { class: link.type }, relation(link));
    this.#body.replaceChildren(...flattenChildren(
      (!this.tick || effect === "warning") && this.#stake,
      link && !this.tick ? h(".pair", {}, shown[0], arrow, shown[1]) : h(".involved", {}, shown),
      text && h("blockquote", {}, asSentence(text), link && h("footer.muted", {}, linkProvenance(link)))));
  }
}

export const noteEntry = (note) => entry(note, h("p.passage", {}, note.kind === "module" ? note.path : note.passage));
