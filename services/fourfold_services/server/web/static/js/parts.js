// What several views are made of.

import { go, here, href, varied } from "./address.js";
import { h, present } from "./dom.js";
import { ORIGINS, capital, day, isPast, kindOf, number, percent, refOf, spaced, titleOf } from "./words.js";

export const noteHref = (id) => href("note", { id, as_of: here().params.as_of });

export const badge = (text, tone) => h("span.badge", { class: tone }, text);

export const statusBadge = (note) =>
  (isPast(note) || note.status === "proposed") && badge(note.status);

export const facts = (note) =>
  h("span.facts", { class: note.domain },
    h("span.kind", {}, capital(kindOf(note.kind))),
    note.ref && note.kind !== "subject" && h("span.ref", {}, refOf(note)),
    note.kind !== "subject" && h("time", { datetime: note.at }, day(note.at)),
    statusBadge(note));

export const titleLink = (note) =>
  h("a.title", { href: noteHref(note.id), title: note.title, class: isPast(note) && "past" }, titleOf(note));

/** A note in a list. */
export const entry = (note, ...more) => h(".entry", {}, titleLink(note), facts(note), more);

export const grounds = (link) =>
  `${capital(link.state)} by ${ORIGINS[link.origin]}` +
  (["local", "llm"].includes(link.origin) ? ` · ${percent(link.confidence)} sure` : "");

export const verdictOn = ({ source, target, type }, action) => ({ action, source, target, type });
export const undoOf = ({ source, target }) => ({ action: "undo", source, target });

export const warning = (tone, heading, text, ...more) =>
  h(".warning", { class: tone }, h("p", {}, h("strong", {}, heading), " ", text), more);

export const findingWarning = (finding, ...more) =>
  warning("danger", capital(spaced(finding.type)), finding.sentence, more);

export const caveatText = (caveat) => caveat.replace(/^(Caveat|Incident)\b(?: \([\d-]+\))?:\s*/, "");

export const heading = (title, lead, ...controls) =>
  h(".heading", {}, h("div", {}, h("h1", {}, title), h("p.muted", {}, lead)), h(".controls", {}, controls));

export const section = (title, ...body) => h("section.panel", {}, h("h2", {}, title), body);

export const tile = (label, value, detail, tone) =>
  h(".tile", { class: tone }, h("span.label", {}, label), h("strong", {}, value), h("span.muted", {}, detail));

/** An empty or failed view: what is the matter, and what to do. `Backticks` mark a command. */
export const state = (title, advice, ...more) =>
  h(".state", {},
    h("h2", {}, title),
    h("p", {}, advice.split("`").map((text, place) => (place % 2 ? h("code", {}, text) : text))),
    more);

export const tabs = (label, items) =>
  h("nav.tabs", { "aria-label": label },
    items.map(({ name, total, address, current }) =>
      h("a", { href: address, "aria-current": current && "true" }, name, " ", h("span.total", {}, number(total)))));

export function table(label, columns, rows) {
  const head = h("thead", {}, h("tr", {}, columns.map((name) => h("th", { scope: "col" }, name))));
  return h("table.grid", { "aria-label": label }, head, h("tbody", {}, rows.map((cells) =>
    h("tr", {}, cells.map((cell, place) => h("td", { "data-column": columns[place] }, cell))))));
}

/** The first of a long list, and a button for more. `wrap` makes the list of some items. */
export function paged(items, step, wrap) {
  const box = h("div", { tabindex: -1 });
  const show = (shown) => {
    const left = items.length - shown;
    const onclick = () => {
      show(shown + Math.max(step, 50));
      box.focus({ preventScroll: true });
    };
    const more = left > 0 && h("button.quiet.more", { onclick }, `Show more (${number(left)} left)`);
    box.replaceChildren(...present(wrap(items.slice(0, shown)), more));
  };
  show(step);
  return box;
}

export const list = (items, step, draw) =>
  paged(items, step, (some) => h("ul.rows", {}, some.map((item) => h("li", {}, draw(item)))));

export function dateControl(label, name) {
  const input = h("input", { type: "date", name, value: here().params[name]?.slice(0, 10), max: "9999-12-31" });
  const apply = () => {
    const changed = input.value !== (here().params[name]?.slice(0, 10) ?? "");
    if (changed && input.isConnected && !input.validity.badInput) go(varied({ [name]: input.value, link: "" }));
  };
  // Each typed digit makes another date, so typing counts only once it is over.
  let typing = false;
  input.addEventListener("keydown", ({ key }) => (key === "Enter" ? apply() : (typing = true)));
  input.addEventListener("pointerdown", () => (typing = false));
  input.addEventListener("change", () => typing || apply());
  input.addEventListener("blur", apply);
  return h("label.field", {}, label, input);
}

export const pastNotice = (asOf) =>
  asOf && h("p.notice", {}, `This is how things stood on ${day(asOf)}. `, h("a", { href: varied({ as_of: "", link: "" }) }, "Show today"));

let fading;
export function toast(text, tone, ...more) {
  const box = document.getElementById("toast");
  box.replaceChildren(h("div", { class: tone }, h("span", {}, text), more));
  clearTimeout(fading);
  fading = setTimeout(() => box.replaceChildren(), 8000);
}

/** A button that calls the server, and says so if that fails. */
export function action(tag, label, act) {
  let busy = false;
  const onclick = async () => {
    if (busy) return;
    busy = true;
    await act().catch((error) => toast(capital(error.message), "failed"));
    busy = false;
  };
  return h(tag, { type: "button", onclick }, label);
}
