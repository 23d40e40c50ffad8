// The components that several views share.

import { go, currentRoute, href, hrefWith } from "./address.js";
import { h, flattenChildren } from "./dom.js";
import { ORIGINS, asSentence, capitalise, day, isPast, kindOf, number, percent, refOf, shortPath, span, titleOf, withSpaces } from "./format.js";
import { isWebAddress, namesIn, sourceLink } from "./sources.js";

export const noteHref = (id) => href("note", { id, as_of: currentRoute().params.as_of });

export const badge = (text, tone) => h("span.badge", { class: tone }, text);

export const statusBadge = (note) =>
  (isPast(note) || note.status === "proposed") && badge(note.status);

/** Whether a note stands for a source or configuration file. Its date is then only the file's first. */
export const isFile = (note) => Boolean(note.path) && ["module", "config"].includes(note.kind);

export const fileHref = ({ path, id, lines }) => href("file", { path, note: id, lines: lines && span(lines) });

/** A note's kind, its names and its date. Each name leads to the forge or the tracker. `label` and `when` replace the kind and the date. */
export function facts(note) {
  const place = note.path && shortPath(note.path) + (note.lines ? `:${span(note.lines)}` : "");
  const ref = note.kind !== "subject" && refOf(note);
  const isUndated = note.kind === "subject" || isFile(note) || (note.kind === "fact" && note.path);
  const requests = namesIn(note.title, note.references).filter((name) => /[#!]\d+$/.test(name) && name !== ref);
  return h("span.facts", { class: note.domain },
    h("span.kind", {}, capitalise(kindOf(note.label ?? (note.kind === "fact" && note.path ? "document" : note.kind)))),
    ref && sourceLink(!place && note.url, ref),
    place && sourceLink(note.url, place),
    !ref && !place && isWebAddress(note.url) && sourceLink(note.url, "Source"),
    requests.map((name) => sourceLink(note.references[name], name)),
    !isUndated && h("time", { datetime: note.at }, note.when ?? day(note.at)),
    note.author && h("span", {}, `by ${note.author}`),
    statusBadge(note));
}

export function titleLink(note) {
  if (note.unstored) return h("span.title", {}, titleOf(note));
  // The view of a file shows it as it is today.
  const opensFile = isFile(note) && !isPast(note) && !currentRoute().params.as_of;
  return h("a.title", { href: opensFile ? fileHref(note) : noteHref(note.id), title: note.title, class: isPast(note) && "past" }, titleOf(note));
}

/** A note in a list. */
export const entry = (note, ...more) => h(".entry", {}, titleLink(note), facts(note), more);

export const linkProvenance = (link) =>
  `${capitalise(link.state)} by ${ORIGINS[link.origin]}` +
  (["local", "llm"].includes(link.origin) ? ` · ${percent(link.confidence)} sure` : "");

export const warning = (tone, heading, text, ...more) =>
  h(".warning", { class: tone }, h("p", {}, h("strong", {}, heading), " ", text), more);

export const findingWarning = (finding, ...more) =>
  warning("danger", capitalise(withSpaces(finding.type)), finding.sentence, more);

export const caveatText = (caveat) => caveat.replace(/^(Caveat|Incident)\b(?: \([\d-]+\))?:\s*/, "");

export const heading = (title, lead, ...controls) =>
  h(".heading", {}, h("div", {}, h("h1", {}, title), h("p.muted", {}, lead)), h(".controls", {}, controls));

export const section = (title, ...body) => h("section.panel", {}, h("h2", {}, title), body);

export const tile = (label, value, detail, tone) =>
  h(".tile", { class: tone }, h("span.label", {}, label), h("strong", {}, value), h("span.muted", {}, detail));

/** A sentence in which `backticks` mark a command. */
export const withCommands = (sentence) => sentence.split(/`+([^`]+)`+/).map((text, index) => (index % 2 ? h("code", {}, text) : text));

/** Somebody's words. Code is set off, and keeps its backticks, which may be what the words are about. */
export const verbatim = (words) => words.split(/(`+[^`]+`+)/).map((text, index) => (index % 2 ? h("code", {}, text) : text));

/** An empty or failed view: what is wrong, and what to do. */
export const state = (title, advice, ...more) => h(".state", {}, h("h2", {}, title), h("p", {}, withCommands(advice)), more);

export const tabs = (label, items) =>
  h("nav.tabs", { "aria-label": label },
    items.map(({ name, total, address, current }) =>
      h("a", { href: address, "aria-current": current && "true" }, name, " ", h("span.total", {}, number(total)))));

export function table(label, columns, rows) {
  const head = h("thead", {}, h("tr", {}, columns.map((name) => h("th", { scope: "col" }, name))));
  return h("table.grid", { "aria-label": label }, head, h("tbody", {}, rows.map((cells) =>
    h("tr", {}, cells.map((cell, index) => h("td", { "data-column": columns[index] }, cell))))));
}

/** The first `step` items of a long list, and a button for more. `wrap` renders the items shown. */
export function pagedList(items, step, wrap) {
  const box = h(".paged", { tabindex: -1 });
  box.show = (shown) => {
    const left = items.length - shown;
    const onclick = () => {
      box.show(shown + Math.max(step, 50));
      box.focus({ preventScroll: true });
    };
    const more = left > 0 && h("button.quiet.more", { onclick }, `Show more (${number(left)} left)`);
    box.replaceChildren(...flattenChildren(wrap(items.slice(0, shown)), more));
    box.shown = shown;
  };
  box.show(step);
  return box;
}

export const list = (items, step, draw) =>
  pagedList(items, step, (some) => h("ul.rows", {}, some.map((item) => h("li", {}, draw(item)))));

/** A form whose fields become parameters of this view. A field elsewhere joins it with `form: "filters"`. */
export function filterForm(...fields) {
  const onsubmit = (event) => {
    event.preventDefault();
    go(hrefWith(Object.fromEntries(new FormData(event.target))));
  };
  return h("form.controls", { id: "filters", onsubmit, autocomplete: "off" }, fields, h("button", {}, "Apply"));
}

export const pastNotice = (asOf) =>
  asOf && h("p.notice", {}, `This is how things stood on ${day(asOf)}. `, h("a", { href: hrefWith({ as_of: "", link: "" }) }, "Show today"));

let toastTimer;
export function toast(text, tone, ...more) {
  const box = document.getElementById("toast");
  box.replaceChildren(h("div", { class: tone }, h("span", {}, text), more));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 8000);
}

/** A button that calls the server, and says so if that fails. */
export function action(tag, label, act) {
  let busy = false;
  const onclick = async ({ detail }) => {
    // The second click of a double-click may land on a button that the first one brought here.
    if (busy || detail > 1) return;
    busy = true;
    await act().catch((error) => toast(asSentence(error.message), "failed"));
    busy = false;
  };
  // Enter clicks again and again while it is held down.
  const onkeydown = (event) => event.repeat && event.key === "Enter" && event.preventDefault();
  return h(tag, { type: "button", onclick, onkeydown }, label);
}
