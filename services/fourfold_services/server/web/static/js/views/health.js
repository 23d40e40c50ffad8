// Health: what is wrong and what to do, how fresh the store is, what it holds and what it has cost.

import { href } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { heading, section, table, tile, withCommands } from "../components.js";
import { ago, capitalise, count, day, number, withSpaces } from "../format.js";
import { domains, noNotes } from "./start.js";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const dollars = (cost) => `$${cost.toFixed(cost && cost < 0.1 ? 4 : 2)}`;
const moment = (at) => `${day(at)}, ${at.slice(11, 16)} UTC`;
const mutedText = (...text) => h("p.muted", {}, text);

export const frame = () => heading("Health", "What needs attention, how fresh the store is, and what it has cost.");

export async function body() {
  // Not every proposed link needs a verdict, so their number comes from the queue itself.
  const [page, { counts }] = await Promise.all([get("health"), get("review", { limit: 1 })]);
  const { project, model, notes, links, findings, jobs, llm, webhooks, partial, holdings, faults } = page;
  const stored = sum(Object.values(notes).flatMap(Object.values));
  const failed = sum(jobs.map((job) => job.failed));
  return [
    faults.length ? faults.map(fault) : stored > 0 && h("p.notice", {}, withCommands(noFaults(page))),
    h(".tiles", {},
      tile("Notes", number(stored), `in ${holdings.name || `project ${project}`}`),
      h("a", { href: href("review", { topic: "link" }) }, tile("Links", number(links.accepted ?? 0), `and ${number(counts.link ?? 0)} to review`)),
      h("a", { href: href("review", { topic: "finding" }) },
        tile("Open findings", number(findings.open ?? 0), `${number((findings.resolved ?? 0) + (findings.dismissed ?? 0))} settled`, findings.open && "caution")),
      tile("Jobs waiting", number(sum(jobs.map((job) => job.waiting))), `${number(failed)} failed`, failed && "danger"),
      !partial && tile("LLM spend", dollars(llm?.cost ?? 0), llm ? count(llm.calls, "call") : "no LLM is set")),
    !partial && stored > 0 && section("Sources", sources(page.sources)),
    stored ? section("Notes", domains(holdings)) : noNotes(),
    h(".thirds", {},
      section("Backlog",
        jobs.length
          ? table("Backlog", ["Stage", "Waiting", "Failed"], jobs.map((job) => [job.stage, number(job.waiting), number(job.failed)]))
          : mutedText("Every note has been indexed and linked."),
        definitionList({ "embedding model": model ?? "none: search is by words alone" })),
      !partial && section("LLM judge", llm ? spending(llm) : mutedText("None is set, so no text leaves the machine. ", h("code", {}, "FOURFOLD_LLM"), " names one.")),
      !partial && section("Webhooks", definitionList(webhooks) || mutedText("Nothing has been delivered."))),
  ];
}

const fault = ({ problem, cause, next_step, is_failure }) =>
  h(".warning.fault", { class: is_failure ? "danger" : "caution" },
    h("p", {}, h("strong", {}, problem), " ", cause),
    h("p", {}, "Next: ", withCommands(capitalise(next_step))));

const noFaults = ({ compared }) =>
  compared ? "No faults, and the store has this checkout's last commit."
    : "No faults were found. This server cannot compare the store with your checkout: `fourfold status` in a clone does.";

const sources = (read) => read.length
  ? table("Sources", ["Source", "Last read", "To read it again"], read.map(({ name, at, command }) =>
    [name, h("time", { datetime: at }, `${ago(at)} (${moment(at)})`), h("code", {}, command)]))
  : mutedText(withCommands("No reading of a repository or a tracker is on record. Run `fourfold ingest .` in a clone, and `fourfold pull` for a tracker."));

const spending = ({ model, calls, input_tokens, output_tokens, cost, unpriced_calls, faults, last_fault, paused_until }) =>
  definitionList({
    model, calls, input_tokens, output_tokens, cost: dollars(cost), unpriced_calls: unpriced_calls || null,
    faults, last_fault, paused_until: paused_until && moment(paused_until),
  });

/** Any JSON, as names and values. What is empty is left out. */
function definitionList(given, depth = 0) {
  if (given === null || typeof given !== "object") return typeof given === "number" ? number(given) : String(given ?? "");
  if (Array.isArray(given)) return given.length > 0 && given.map((one) => h("div", {}, definitionList(one, depth + 1)));
  const rows = Object.entries(given).map(([name, one]) => [name, definitionList(one, depth + 1)]).filter(([, text]) => text);
  return rows.length > 0 && h("dl", {}, rows.map(([name, text]) => [h("dt", {}, depth ? name : capitalise(withSpaces(name))), h("dd", {}, text)]));
}
