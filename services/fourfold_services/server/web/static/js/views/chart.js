// The timeline's chart: a row of marks for each service, and a bar for the commits of each part of the period.

import { hrefWith } from "../address.js";
import { h } from "../dom.js";
import { noteHref, pagedList } from "../components.js";
import { capitalise, count, dateFormatter, day, isoDay } from "../format.js";

const MARKED_KINDS = ["decision", "release", "deploy", "incident"];
const DAY = 86_400_000;
/** In pixels: events that would lie closer than this share one mark. */
const MARK = 24;

export function chart(events, services, activity) {
  const times = [...events.map(({ note }) => note.at), ...activity.map((part) => part.first), ...activity.slice(-1).map((part) => part.last)];
  const dayOf = (moment) => Math.floor(Date.parse(moment) / DAY);
  const first = Math.min(...times.map(dayOf));
  const days = Math.max(...times.map(dayOf)) - first + 1;
  const room = Math.min(innerWidth, 1280) - (innerWidth < 720 ? 64 : 260);
  const width = Math.ceil(days / Math.floor(room / MARK));
  const slots = Math.ceil(days / width);
  const start = (slot) => (first + slot * width) * DAY;
  const share = (someDays) => `${(100 * someDays) / (slots * width)}%`;
  const left = (slot) => share((slot + 0.5) * width);
  // The list below has every event and the form sets any period, so the chart is left out of the tab order.
  const link = (tag, address, title, style, ...content) => h(tag, { href: address, title, "aria-label": title, tabindex: -1, style }, content);

  const mark = (service, kind) => ([slot, notes]) => {
    const period = { service, after: isoDay(start(slot)), before: isoDay(start(slot + 1) - DAY) };
    const [note] = notes;
    if (notes.length > 1) {
      const title = `${count(notes.length, kind)}, ${day(period.after)} to ${day(period.before)}`;
      return link("a.mark", hrefWith(period), title, { left: left(slot) }, h("i", {}, notes.length > 99 ? "99+" : String(notes.length)));
    }
    const address = kind === "incident" ? hrefWith({ incident: note.id }) : noteHref(note.id);
    return link("a.mark", address, `${capitalise(kind)}, ${day(note.at)}: ${note.title}`, { left: left(slot) }, h("i"));
  };
  const row = ([service, own]) => h(".service", {},
    service ? h("a", { href: hrefWith({ service }) }, service) : h("span.muted", {}, "No service named"),
    h(".tracks", {}, MARKED_KINDS.map((kind) => {
      const notes = own.filter((event) => event.kind === kind).map(({ note }) => note);
      const slotted = Map.groupBy(notes, (note) => Math.floor((dayOf(note.at) - first) / width));
      return notes.length > 0 && h(".track", { class: kind }, [...slotted].map(mark(service, kind)));
    })));
  const most = Math.max(...activity.map((part) => part.commits));
  const bar = (part) => part.commits > 0 && link("a.commits",
    hrefWith({ after: isoDay(part.first), before: isoDay(part.last) }),
    `${count(part.commits, "commit")}, ${[...new Set([day(part.first), day(part.last)])].join(" to ")}`,
    { left: share(dayOf(part.first) - first), width: share(dayOf(part.last) - dayOf(part.first) + 1) },
    h("i", { style: { height: `${(100 * part.commits) / most}%` } }));

  const rows = [
    ...services.map((name) => [name, events.filter((event) => event.services.includes(name))]).sort((a, b) => b[1].length - a[1].length),
    ["", events.filter((event) => !event.services.length)],
  ].filter(([, own]) => own.length);
  const label = dateFormatter(days > 400 ? { month: "short", year: "numeric" } : { day: "numeric", month: "short", year: "2-digit" });
  const step = Math.ceil(slots / Math.floor(room / 100));
  const axis = Array.from({ length: slots }, (_, slot) => slot).filter((slot) => slot % step === Math.floor(step / 2) && (step < 3 || slot < slots - 1))
    .map((slot) => h("span", { style: { left: left(slot) } }, label(start(slot))));
  return h(".chart", {},
    h(".service.axis", {}, h("span"), h(".tracks", {}, axis)),
    most > 0 && h(".service", {}, h("span.muted", {}, "Commits"), h(".bars.commit", {}, activity.map(bar))),
    pagedList(rows, 12, (some) => some.map(row)));
}
