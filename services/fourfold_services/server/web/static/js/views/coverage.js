// Coverage: where the trace from requirement to code breaks, and the whole matrix.

import { hrefWith } from "../address.js";
import { download, get } from "../api.js";
import { h } from "../dom.js";
import {
  action, badge, dateControl, entry, filterForm, heading, list, pagedList, pastNotice, section, state, table, tile, titleLink,
} from "../components.js";
import { count, kindOf, number } from "../format.js";

const GAPS = {
  undecided: { kind: "requirement", lack: "with no decision", advice: "Record the decision that answers each, or accept a proposed link in Review." },
  unbuilt: { kind: "requirement", lack: "with no code", advice: "No commit or file implements these, or any of their decisions, unless it is stale." },
  unfounded: { kind: "decision", lack: "with no current requirement", advice: "No requirement is linked to these, or every one that was has been dropped." },
  unlearned: { kind: "incident", lack: "that led to no decision", advice: "These revised no decision, and no later decision is linked to them." },
};
const ROWS = 25;
const IN_A_CELL = 3;

export const frame = ({ as_of }) =>
  heading("Coverage", "Only current notes and accepted links count, and no stale code.",
    filterForm(dateControl("As of", "as_of")),
    action("button", "Download CSV", () => download("coverage.csv", { as_of }, "traceability.csv")));

export async function body({ as_of, gap }) {
  const coverage = await get("coverage", { as_of });
  const { notes, matrix, totals } = coverage;
  if (!Object.values(totals).some(Boolean)) {
    return [pastNotice(as_of), state("There is nothing to trace yet", "Coverage needs requirements, decisions or incidents. Run `fourfold ingest` on the files that hold them, or add one with `fourfold add`.")];
  }
  const plural = (kind) => `${kind[0].toUpperCase()}${kind.slice(1)}s`;
  const tiles = Object.entries(GAPS).map(([name, { kind, lack }]) =>
    h("a", { href: hrefWith({ gap: name === gap ? "" : name }), "aria-current": name === gap && "true" },
      tile(`${plural(kind)} ${lack}`, totals[kind] ? number(coverage[name].length) : "–",
        totals[kind] ? `of ${count(totals[kind], kind)}` : `no ${kind} is recorded`, coverage[name].length && "caution")));
  const chosen = Object.hasOwn(GAPS, gap ?? "") && GAPS[gap];
  return [
    pastNotice(as_of),
    h("nav.tiles", { "aria-label": "Gaps" }, tiles),
    chosen && section(`${plural(chosen.kind)} ${chosen.lack}`,
      h("p.muted", {}, coverage[gap].length ? chosen.advice : "There are none."),
      list(coverage[gap], 10, (id) => entry(notes[id]))),
    matrix.length > 0 && section("Traceability matrix", pagedList(matrix, ROWS, (rows) =>
      table("Traceability matrix", ["Requirement", "Decisions", "Code", "Incidents"], rows.map((trace) => row(trace, notes))))),
  ];
}

function row({ requirement, decisions, code, incidents, stale }, notes) {
  const missingBadge = (what) => badge(`No ${what}`, "caution");
  const entries = (ids) => pagedList(ids, IN_A_CELL, (some) => some.map((id) => entry(notes[id])));
  return [
    requirement ? entry(notes[requirement]) : missingBadge("requirement"),
    decisions.length ? entries(decisions) : missingBadge("decision"),
    code.length ? codeCell(code.map((id) => notes[id])) : stale.length ? badge("Only stale code", "caution") : missingBadge("code"),
    incidents.length ? entries(incidents) : h("span.muted", {}, "None"),
  ];
}

function codeCell(code) {
  const kinds = [...new Set(code.map((note) => note.kind))].sort();
  const summary = kinds.map((kind) => count(code.filter((note) => note.kind === kind).length, kindOf(kind)));
  return h("details", {}, h("summary", {}, summary.join(", ")), list(code, 10, titleLink));
}
