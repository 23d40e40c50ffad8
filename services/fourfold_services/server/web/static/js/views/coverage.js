// Coverage: where the trace from requirement to code breaks, and the whole matrix.

import { href, hrefWith } from "../address.js";
import { download, get } from "../api.js";
import { h } from "../dom.js";
import {
  action, badge, entry, filterForm, heading, linkProvenance, list, pagedList, pastNotice, section, state, table, tile,
  withCommands,
} from "../components.js";
import { dateControl } from "../date_control.js";
import { ORIGINS, asSentence, count, kindOf, number, percent } from "../format.js";
import { verdicts } from "./review_verdicts.js";

const GAPS = {
  undecided: { kind: "requirement", lack: "with no decision", advice: "Record the decision that answers each, or accept a proposed link in Review." },
  unbuilt: { kind: "requirement", lack: "with no code", advice: "No commit or file implements these, or any of their decisions, unless it is stale." },
  unfounded: { kind: "decision", lack: "with no current requirement", advice: "No requirement is linked to these, or every one that was has been dropped." },
  unlearned: { kind: "incident", lack: "that led to no decision", advice: "These revised no decision, and no later decision is linked to them." },
};
/** Where the kinds come from without which there is no trace. */
const SOURCES = {
  requirement: { domain: "requirements", command: 'fourfold add requirements "…"', documents: "specifications" },
  decision: { domain: "architecture", command: 'fourfold add architecture "…"', documents: "decision records" },
};
/** A judge's link below this is marked. It is the bar for showing a note that nobody asked for. */
const SURE = 0.8;
const ROWS = 25;
const IN_A_CELL = 3;

export const frame = ({ as_of }) =>
  heading("Coverage", "Only current notes and accepted links count, and no stale code.",
    filterForm(dateControl("As of", "as_of")),
    action("button", "Download CSV", () => download("coverage.csv", { as_of }, "traceability.csv")));

export async function body({ as_of, gap }) {
  const coverage = await get("coverage", { as_of });
  const { notes, matrix, totals } = coverage;
  const missing = Object.keys(SOURCES).filter((kind) => !totals[kind]);
  const advice = missing.length > 0 && !as_of && howToFill(missing, (await get("start")).holdings);
  if (!Object.values(totals).some(Boolean)) {
    return [pastNotice(as_of), state(as_of ? "There was nothing to trace by then" : "There is nothing to trace yet",
      "Coverage follows each requirement to its decisions, its code and its incidents.", advice)];
  }
  const plural = (kind) => `${kind[0].toUpperCase()}${kind.slice(1)}s`;
  const tiles = Object.entries(GAPS).map(([name, { kind, lack }]) =>
    h("a", { href: hrefWith({ gap: name === gap ? "" : name }), "aria-current": name === gap && "true" },
      tile(`${plural(kind)} ${lack}`, totals[kind] ? number(coverage[name].length) : "–",
        totals[kind] ? `of ${count(totals[kind], kind)}` : `no ${kind} is recorded`, coverage[name].length && "caution")));
  const chosen = Object.hasOwn(GAPS, gap ?? "") && GAPS[gap];
  return [
    pastNotice(as_of),
    coverage.unknown?.length > 0 && h("p.notice", {}, `No title is shown for ${count(coverage.unknown.length, "note")}, as only a later or an earlier text of each was read.`),
    advice,
    h("nav.tiles", { "aria-label": "Gaps" }, tiles),
    chosen && section(`${plural(chosen.kind)} ${chosen.lack}`,
      h("p.muted", {}, coverage[gap].length ? chosen.advice : "There are none."),
      list(coverage[gap], 10, (id) => entry(notes[id]))),
    matrix.length > 0 && section("Traceability matrix",
      h("p.muted", {}, "Under each note is how sure its link is. Open that for the evidence. ",
        h("a", { href: href("review", { topic: "link" }) }, "Proposed links"), " count once they are accepted."),
      pagedList(matrix, ROWS, (rows) =>
        table("Traceability matrix", ["Requirement", "Decisions", "Code", "Incidents"], rows.map((trace) => row(trace, notes))))),
  ];
}

/** A token that may not see a domain is not told to fill it. */
const howToFill = (missing, { notes, empty }) =>
  h(".advice", {}, missing.filter((kind) => notes[SOURCES[kind].domain]).map((kind) => {
    const { domain, command, documents } = SOURCES[kind];
    return h("p.notice", {}, withCommands(`No current ${kind} is recorded. Run \`${empty[domain] ?? command}\`, or keep ${documents} in the repository and ingest it.`));
  }));

function row({ requirement, decisions, code, incidents, stale, links }, notes) {
  const missingBadge = (what) => badge(`No ${what}`, "caution");
  const linked = (id) => entry(notes[id], links[id] && sureness(links[id]));
  const entries = (ids) => pagedList(ids, IN_A_CELL, (some) => some.map(linked));
  return [
    requirement ? entry(notes[requirement]) : missingBadge("requirement"),
    decisions.length ? entries(decisions) : missingBadge("decision"),
    code.length ? h("details", {}, codeSummary(code, notes, links), list(code, 10, linked))
      : stale.length ? badge("Only stale code", "caution") : missingBadge("code"),
    incidents.length ? entries(incidents) : h("span.muted", {}, "None"),
  ];
}

const isJudged = (link) => ["local", "llm"].includes(link.origin);

const surenessBadge = (link) =>
  isJudged(link) ? badge(`${percent(link.confidence)} sure`, link.confidence < SURE && "caution")
    : badge(link.origin === "reference" ? "Stated in the source" : `Confirmed by ${ORIGINS[link.origin]}`);

const sureness = (link) =>
  h("details.sureness", {}, h("summary", {}, surenessBadge(link)),
    h("blockquote", {}, asSentence(link.reason)), h(".verdicts", {}, h("span.muted", {}, linkProvenance(link)), verdicts(link)));

/** What the code is, and how sure the surest of its links is. */
function codeSummary(code, notes, links) {
  const counts = [...Map.groupBy(code, (id) => notes[id].kind)].sort().map(([kind, own]) => count(own.length, kindOf(kind)));
  const [surest] = code.map((id) => links[id]).sort((a, b) => isJudged(a) - isJudged(b) || b.confidence - a.confidence);
  return h("summary", {}, counts.join(", "), code.length > 1 ? ", surest link: " : " ", surenessBadge(surest));
}
