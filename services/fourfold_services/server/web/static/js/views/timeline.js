// Timeline: commits, changes of configuration, releases, deploys, decisions and incidents.

import { href, hrefWith } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { entry, filterForm, heading, section, state } from "../components.js";
import { dateControl } from "../date_control.js";
import { day, isoDay, number } from "../format.js";
import { chart } from "./chart.js";
import { eventList, leadUp } from "./events.js";

const KINDS = {
  incident: "Incidents", release: "Releases", deploy: "Deploys", decision: "Decisions", configuration: "Configuration", commit: "Commits",
};

export const frame = ({ incident }) => !incident &&
  heading("Timeline", "What changed, what shipped and what broke.", filterForm(dateControl("From", "after"), dateControl("To", "before")));

export async function body({ service, after, before, kind, incident }) {
  if (incident) return beforeIncident(await get("lead-up", { id: incident }));
  const [{ events, total, services }, changes] = await Promise.all([
    get("timeline", { service, after, before }),
    get("changes", { after, before, kind: kind === "configuration" && kind }),
  ]);
  const everything = (service || after || before || kind) && h("a.button", { href: href("timeline") }, "Show everything");
  if (!events.length && !changes.events.length && !changes.activity.length) {
    return everything
      ? state("Nothing is stored for this period", "Widen it, or choose another service. Health says when each source was last read.", everything)
      : state("No events yet", "Run `fourfold ingest .` to read commits, releases, decision records and post-mortems. Deploys and incidents also arrive by webhook.");
  }
  const choice = h("select", { name: "service", form: "filters", onchange: () => choice.form.requestSubmit() },
    h("option", { value: "" }, "All"),
    [...new Set([...services, service].filter(Boolean))].map((name) => h("option", { value: name, selected: name === service }, name)));
  return [
    (events.length > 0 || changes.activity.length > 0) && h("section.panel", { "aria-label": "Chart" },
      h(".verdicts", {},
        h("span.muted", {}, service ? "Commits name no service, so all of them are shown." : "Select a bar or a mark to look closer."),
        everything, (services.length > 0 || service) && h("label.field", {}, "Service", choice)),
      chart(events, service ? [services.find((name) => name.toLowerCase() === service.toLowerCase()) ?? service] : services, changes.activity),
      total > events.length && h("p.muted", {}, `The marks are the newest ${number(events.length)} of ${number(total)}. Set “To” for earlier ones.`)),
    section("Events", kindTabs(events, changes, kind), listing(events, changes, kind)),
  ];
}

function kindTabs(events, changes, chosen) {
  const commits = changes.activity.reduce((sum, part) => sum + part.commits, 0);
  const totals = { commit: commits, ...Object.fromEntries([...Map.groupBy(events, (event) => event.kind)].map(([kind, own]) => [kind, own.length])) };
  const has = (kind) => totals[kind] || kind === chosen || (kind === "configuration" && (changes.until || changes.events.some((event) => event.kind === kind)));
  const tab = (kind, ...content) => h("a.key", { class: kind, href: hrefWith({ kind }), "aria-current": kind === chosen && "true" }, content);
  return h("nav.tabs", { "aria-label": "Kinds" }, tab(undefined, "All"), Object.keys(KINDS).filter(has).map((kind) =>
    tab(kind, h("i"), KINDS[kind], totals[kind] && h("span.total", {}, number(totals[kind])))));
}

function listing(events, changes, kind) {
  const hasChanges = !kind || ["commit", "configuration"].includes(kind);
  // The list ends where its commits do. Beyond that, it would seem that none were made.
  const until = hasChanges && changes.until;
  const listed = [...events, ...changes.events]
    .filter((event) => !kind || event.kind === kind || (kind === "commit" && event.note.kind === kind))
    .filter(({ note }) => !until || Date.parse(note.at) >= Date.parse(until))
    .sort((a, b) => Date.parse(b.note.at) - Date.parse(a.note.at));
  const whatChanged = ({ kind, note }) => kind === "incident" && h("a.aside", { href: hrefWith({ incident: note.id }) }, "What changed just before");
  return [
    listed.length ? eventList(listed, whatChanged) : h("p.muted", {}, until ? `There are none since ${day(until)}.` : "There are none in this period."),
    until && h("p.legend", {}, h("a", { href: hrefWith({ before: isoDay(Date.parse(until) - 1) }) }, `Go to the days before ${day(until)}`)),
  ];
}

const beforeIncident = (page) => [
  heading("Just before the incident", "Commits, changes of configuration, releases and deploys.",
    h("a.button", { href: hrefWith({ incident: "" }) }, "Show the timeline")),
  h("section.panel", { "aria-label": "Incident" }, entry(page.incident)),
  section("What changed", leadUp(page)),
];
