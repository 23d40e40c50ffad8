// Health: what is stored, what is waiting, and what it has cost.

import { href } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { heading, section, state, table, tile, warning } from "../components.js";
import { LANES, capitalise, count, day, kindOf, number, withSpaces } from "../format.js";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const dollars = (cost) => `$${cost.toFixed(cost && cost < 0.1 ? 4 : 2)}`;
const mutedText = (...text) => h("p.muted", {}, text);

export const frame = () => heading("Health", "What is stored, what is waiting, and what it has cost.");

export async function body() {
  // Not every proposed link needs a verdict, so their number comes from the queue itself.
  const [health, { counts }] = await Promise.all([get("health"), get("review", { limit: 1 })]);
  const { project, model, notes, links, findings, jobs, llm, webhooks, partial } = health;
  const stored = sum(Object.values(notes).flatMap(Object.values));
  const failed = sum(jobs.map((job) => job.failed));
  return [
    jobs.filter((job) => job.failed).map((job) =>
      warning("danger", `${count(job.failed, "job")} failed at “${job.stage}”`, job.error)),
    h(".tiles", {},
      tile("Notes", number(stored), `in project ${project}`),
      h("a", { href: href("review", { topic: "link" }) }, tile("Links", number(links.accepted ?? 0), `and ${number(counts.link ?? 0)} to review`)),
      h("a", { href: href("review", { topic: "finding" }) },
        tile("Open findings", number(findings.open ?? 0), `${number((findings.resolved ?? 0) + (findings.dismissed ?? 0))} settled`, findings.open && "caution")),
      tile("Jobs waiting", number(sum(jobs.map((job) => job.waiting))), `${number(failed)} failed`, failed && "danger"),
      !partial && tile("LLM spend", dollars(llm?.cost ?? 0), llm ? count(llm.calls, "call") : "no LLM is set")),
    stored
      ? section("Notes", h(".domains", {}, LANES.filter((lane) => notes[lane]).map((lane) => domain(lane, notes[lane]))))
      : state("This project has no notes", "Run `fourfold ingest .` in a repository, or let an agent add a note."),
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

function domain(lane, kinds) {
  const rows = Object.entries(kinds).sort((a, b) => b[1] - a[1]);
  return h("div", { class: lane }, h("h3", {}, capitalise(lane)),
    rows.length ? definitionList(Object.fromEntries(rows.map(([kind, total]) => [kindOf(kind), total]))) : mutedText("No notes"));
}

const spending = ({ model, calls, input_tokens, output_tokens, cost, unpriced_calls, faults, last_fault, paused_until }) =>
  definitionList({
    model, calls, input_tokens, output_tokens, cost: dollars(cost), unpriced_calls: unpriced_calls || null,
    faults, last_fault, paused_until: paused_until && `${day(paused_until)}, ${paused_until.slice(11, 16)} UTC`,
  });

/** Any JSON, as names and values. What is empty is left out. */
function definitionList(given, depth = 0) {
  if (given === null || typeof given !== "object") return typeof given === "number" ? number(given) : String(given ?? "");
  if (Array.isArray(given)) return given.length > 0 && given.map((one) => h("div", {}, definitionList(one, depth + 1)));
  const rows = Object.entries(given).map(([name, one]) => [name, definitionList(one, depth + 1)]).filter(([, text]) => text);
  return rows.length > 0 && h("dl", {}, rows.map(([name, text]) => [h("dt", {}, depth ? name : capitalise(withSpaces(name))), h("dd", {}, text)]));
}
