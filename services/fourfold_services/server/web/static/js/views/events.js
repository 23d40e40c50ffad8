// The timeline's lists of events: those of a period, and those before an incident.

import { href } from "../address.js";
import { h } from "../dom.js";
import { badge, entry, fileHref, linkProvenance, pagedList } from "../components.js";
import { asSentence, dateFormatter, day, isoDay } from "../format.js";

const SHOWN = 20;
const NAMED_SERVICES = 3;
const time = dateFormatter({ hour: "2-digit", minute: "2-digit" });

/** Events under a heading for each day, newest first. `more` adds to an event's entry. */
export const eventList = (events, more) =>
  pagedList(events, SHOWN, (some) => [...Map.groupBy(some, ({ note }) => day(note.at))].map(([name, own]) =>
    h(".day", {}, h("h3", {}, name), h("ul", {}, own.map((event) => drawEvent(event, more(event)))))));

function drawEvent({ note, kind, services, severity, files }, more) {
  const isDateOnly = note.at.includes("T00:00:00");
  return h("li", { class: kind }, h("i"),
    entry({ ...note, label: kind, when: isDateOnly ? "" : `${time(note.at)} UTC` },
      files.length > 0 && h("span.facts", {}, files.map((path) => h("a", { href: fileHref({ path, id: note.id }) }, path))),
      more),
    h("span.badges", {}, severity && badge(severity, "danger"), services.slice(0, NAMED_SERVICES).map((service) => badge(service))));
}

/** What changed just before an incident, from the API's `lead-up`. */
export function leadUp({ incident, since, events, causes }) {
  if (!events.length) {
    return h("p.muted", {}, "No commit, deploy or change of configuration from before it is stored. ", h("code", {}, "fourfold ingest ."), " reads a repository's history.");
  }
  const cause = ({ note }) => causes.filter((link) => link.target === note.id).map((link) =>
    h("p.passage", {}, badge(link.state === "accepted" ? "Cause" : "Suspected", "danger"), ` ${asSentence(link.reason)}. ${linkProvenance(link)}.`));
  const recent = events.filter(({ note }) => Date.parse(note.at) >= Date.parse(since)).length;
  const reach = recent === events.length ? `Since ${day(since)}, newest first.`
    : `${recent ? "Little" : "Nothing"} changed in the three days before it, so these are the last changes.`;
  const undated = incident.at.includes("T00:00:00") && " Its time of day is not known, so some changes of that day may have come after it.";
  const period = { after: isoDay(events.at(-1).note.at), before: isoDay(incident.at) };
  return [
    h("p.muted", {}, reach, undated, " ", h("a", { href: href("timeline", period) }, "Show these days on the timeline")),
    eventList(events, cause),
  ];
}
