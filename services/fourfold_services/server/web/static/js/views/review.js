// Review: the queue of items that need a verdict, with keys for settling them.

import { href, refresh } from "../address.js";
import { get, post } from "../api.js";
import { h } from "../dom.js";
import { action, badge, entry, linkProvenance, heading, state, tabs, toast } from "../components.js";
import { capitalise, number, withSpaces } from "../format.js";
import { pair } from "./cards.js";
import { undoOf, verdictOn } from "./review_verdicts.js";

const SHOWN = 30;
const VERDICT_KEYS = ["a", "s", "r"];
const onLink = (verdict) => ({ link }) => post("verdict", verdictOn(link, verdict));
const undoLink = ({ link }) => post("verdict", undoOf(link));
const onFinding = (verdict) => ({ finding }) => post("verdict", { action: verdict, id: finding.id });
const onPair = (action, first, more) => ({ notes }) =>
  post("verdict", { action, source: notes[first].id, target: notes[1 - first].id, ...more });
const supersede = (winner) => onPair("accept", winner, { type: "supersedes" });
const onSuggestion = (choice) => ({ notes }) => post("suggestion", { action: choice, id: notes[0].id });

/** For each key: the button's label, the message on success, the call, and the call that undoes it. */
const LINK = {
  a: { label: "Accept", done: "Link accepted.", send: onLink("accept"), back: undoLink },
  r: { label: "Reject", done: "Link rejected.", send: onLink("reject"), back: undoLink },
};
const TOPICS = {
  finding: {
    name: "Findings",
    a: { label: "Resolve", done: "Finding resolved.", send: onFinding("resolve"), back: onFinding("undo") },
    r: { label: "Dismiss", done: "Finding dismissed.", send: onFinding("dismiss"), back: onFinding("undo") },
  },
  dispute: {
    name: "Disputes", one: "Dispute",
    a: { label: "Keep first", done: "The first note supersedes the second.", send: supersede(0), back: onPair("undo", 0) },
    s: { label: "Keep second", done: "The second note supersedes the first.", send: supersede(1), back: onPair("undo", 1) },
    r: { label: "Keep both", done: "Both notes are kept.", send: onPair("reject", 0), back: onPair("undo", 0) },
  },
  link: { name: "Links", one: "Proposed link", ...LINK },
  suggestion: {
    name: "Suggestions", one: "Suggested capture",
    a: { label: "Keep", done: "Kept as a private note.", send: onSuggestion("keep") },
    s: { label: "Share", done: "Shared with the project.", send: onSuggestion("share") },
    r: { label: "Discard", done: "Suggestion discarded.", send: onSuggestion("discard") },
  },
  subject: { name: "Subjects", one: "Unconfirmed subject", ...LINK },
};

const key = (name, meaning) => h("span", {}, name.split(" ").map((one) => h("kbd", {}, one)), meaning);

export const frame = () =>
  heading("Review", "Most important first. No judge overrules your verdict.",
    h("p.keys", {}, key("J K", "move"), key("O", "open"), key("U", "undo")));

export async function body({ topic }) {
  const { matters, counts } = await get("review", { topic, limit: SHOWN });
  const filter = h("div");
  const showCounts = () => {
    const all = Object.values(counts).reduce((sum, one) => sum + one, 0);
    const named = Object.entries(TOPICS).map(([id, { name }]) => [id, name, counts[id] ?? 0]);
    filter.replaceChildren(tabs("Topics", [[undefined, "All", all], ...named].map(([id, name, total]) =>
      ({ name, total, address: href("review", { topic: id }), current: id === topic }))));
    return topic ? counts[topic] : all;
  };
  const waiting = showCounts();
  if (!matters.length) {
    return [filter, state("Nothing waits for review", "Conflicts, doubtful links and suggestions appear here as notes arrive. Run `fourfold ingest .` to read what is new.")];
  }

  async function settle(pending, item, { done, send, back }) {
    const reply = await send(pending);
    counts[pending.topic] -= 1;
    showCounts();
    const next = item.nextElementSibling ?? item.previousElementSibling;
    if (item.contains(document.activeElement)) next?.focus();
    item.remove();
    toast(done, null, back && action("button.back", "Undo", async () => {
      await back(pending);
      toast("Taken back.");
      refresh();
    }));
    // One verdict can raise a finding, or settle other subjects or disputes of the same note.
    if (!next || ["subject", "dispute"].includes(pending.topic) || (pending.link && reply.findings.length)) refresh();
  }

  const items = matters.map((pending, index) => {
    const item = h("li.matter", { class: pending.topic, tabindex: 0, "data-focus": !index });
    const buttons = VERDICT_KEYS.filter((letter) => TOPICS[pending.topic][letter]).map((letter) => {
      const verdict = TOPICS[pending.topic][letter];
      const button = action("button", verdict.label, () => settle(pending, item, verdict));
      button.dataset.key = button.ariaKeyShortcuts = letter;
      return button;
    });
    item.append(...itemContent(pending, buttons));
    return item;
  });
  const more = waiting > items.length && h("p.legend", {}, `These are the first ${items.length} of ${number(waiting)}. The next come when they are settled.`);
  return [filter, h("ol.matters", {}, items), more];
}

function itemContent({ topic, notes, finding, link, reason }, buttons) {
  const passage = (note) => h("p.passage", {}, note.kind === "module" ? note.path : note.passage);
  const label = finding ? badge(capitalise(withSpaces(finding.type)), "danger") : badge(TOPICS[topic].one);
  const text = finding?.sentence ?? link?.reason ?? reason;
  return [
    h(".verdicts", {}, h("span", {}, label), buttons),
    link ? pair(notes[0], link, notes[1], passage) : h(".involved", {}, notes.map((note) => entry(note, passage(note)))),
    ...(text ? [h("blockquote", {}, capitalise(text), link && h("footer.muted", {}, linkProvenance(link)))] : []),
  ];
}

addEventListener("keydown", (event) => {
  const main = document.querySelector("main");
  const reviewing = main.querySelector(".keys") && main.ariaBusy === "false";
  if (!reviewing || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input")) return;
  const pressed = event.key.toLowerCase();
  const item = event.target.closest(".matter");
  const step = { j: "next", arrowdown: "next", k: "previous", arrowup: "previous" }[pressed];
  if (step && (item || pressed.length === 1)) {
    event.preventDefault();
    (item ? item[`${step}ElementSibling`] : main.querySelector(".matter"))?.focus();
  }
  // A key that is held down must not settle the whole list.
  if (event.repeat) return;
  if (VERDICT_KEYS.includes(pressed)) item?.querySelector(`[data-key=${pressed}]`)?.click();
  if (pressed === "o") item?.querySelector("a.title").click();
  if (pressed === "u") document.querySelector("#toast .back")?.click();
});
