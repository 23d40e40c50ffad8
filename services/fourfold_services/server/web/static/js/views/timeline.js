// Timeline: deploys, incidents and decisions, a row for each service.

import { go, hrefWith } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { badge, dateControl, entry, filterForm, heading, noteHref, pagedList, section, state } from "../components.js";
import { capitalise, count, dateFormatter, day, number } from "../format.js";

const KINDS = ["decision", "deploy", "incident"];
const DAY = 86_400_000;
/** In pixels: events that would lie closer than this share one mark. */
const MARK = 24;
const month = dateFormatter({ month: "long", year: "numeric" });
const iso = (time) => new Date(time).toISOString().slice(0, 10);

export const frame = () =>
  heading("Timeline", "Decisions, deploys and incidents, by service.", filterForm(dateControl("From", "after"), dateControl("To", "before")));

export async function body({ service, after, before }) {
  const { events, total, services } = await get("timeline", { service, after, before });
  const everything = (service || after || before) && h("a.button", { href: "#/timeline" }, "Show everything");
  if (!events.length) {
    return everything
      ? state("No events match", "Widen the period, or choose another service.", everything)
      : state("No decisions, deploys or incidents yet", "Run `fourfold ingest .` to read decision records and post-mortems. Deploys and incidents also arrive by webhook.");
  }
  const choice = h("select", { name: "service", onchange: () => go(hrefWith({ service: choice.value })) },
    h("option", { value: "" }, "All"),
    services.map((name) => h("option", { value: name, selected: name === service }, name)));
  const key = KINDS.map((kind) =>
    h("span.key", { class: kind }, h("i"), count(events.filter(({ note }) => note.kind === kind).length, kind)));
  return [
    h("section.panel", { "aria-label": "Chart" },
      h(".verdicts", {}, h("span.legend", {}, key), everything, services.length > 0 && h("label.field", {}, "Service", choice)),
      chart(events, service ? [services.find((name) => name.toLowerCase() === service.toLowerCase()) ?? service] : services),
      total > events.length && h("p.muted", {}, `These are the newest ${number(events.length)} of ${number(total)}. Set “To” for earlier ones.`)),
    section("Events", pagedList(events, 20, byMonth)),
  ];
}

function chart(events, services) {
  const times = events.map(({ note }) => Date.parse(note.at));
  const first = Math.floor(Math.min(...times) / DAY);
  const days = Math.floor(Math.max(...times) / DAY) - first + 1;
  const room = Math.min(innerWidth, 1280) - (innerWidth < 720 ? 64 : 260);
  const width = Math.ceil(days / Math.floor(room / MARK));
  const slots = Math.ceil(days / width);
  const start = (slot) => (first + slot * width) * DAY;
  const left = (slot) => `${(100 * (slot + 0.5)) / slots}%`;

  const mark = (service, kind) => ([slot, notes]) => {
    const period = { service, after: iso(start(slot)), before: iso(start(slot + 1) - DAY) };
    const alone = notes.length === 1;
    const title = alone
      ? `${capitalise(kind)}, ${day(notes[0].at)}: ${notes[0].title}`
      : `${count(notes.length, kind)}, ${day(period.after)} to ${day(period.before)}`;
    // The list below has every event, so the marks are left out of the tab order.
    return h("a.mark", { href: alone ? noteHref(notes[0].id) : hrefWith(period), title, "aria-label": title, tabindex: -1, style: { left: left(slot) } },
      h("i", {}, !alone && (notes.length > 99 ? "99+" : String(notes.length))));
  };
  const row = ([service, own]) => h(".service", {},
    service ? h("a", { href: hrefWith({ service }) }, service) : h("span.muted", {}, "No service named"),
    h(".tracks", {}, KINDS.map((kind) => {
      const notes = own.map(({ note }) => note).filter((note) => note.kind === kind);
      const slotted = Map.groupBy(notes, (note) => Math.floor((Date.parse(note.at) / DAY - first) / width));
      return notes.length > 0 && h(".track", { class: kind }, [...slotted].map(mark(service, kind)));
    })));

  const rows = [
    ...services.map((name) => [name, events.filter((event) => event.services.includes(name))]).sort((a, b) => b[1].length - a[1].length),
    ["", events.filter((event) => !event.services.length)],
  ].filter(([, own]) => own.length);
  const label = dateFormatter(days > 400 ? { month: "short", year: "numeric" } : { day: "numeric", month: "short", year: "2-digit" });
  const ticks = Math.min(slots, Math.floor(room / 130));
  const axis = Array.from({ length: ticks }, (_, tick) => Math.floor(((tick + 0.5) * slots) / ticks))
    .map((slot) => h("span", { style: { left: left(slot) } }, label(start(slot))));
  return h(".chart", {}, h(".service.axis", {}, h("span"), h(".tracks", {}, axis)), pagedList(rows, 12, (some) => some.map(row)));
}

const byMonth = (events) =>
  [...Map.groupBy(events, ({ note }) => month(note.at))].map(([name, own]) =>
    h(".month", {}, h("h3", {}, name), h("ul", {}, own.map(({ note, services, severity }) =>
      h("li", { class: note.kind }, h("i"), entry(note),
        h("span.badges", {}, severity && badge(severity, "danger"), services.slice(0, 3).map((service) => badge(service))))))));
