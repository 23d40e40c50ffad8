// How values read.

export const LANES = ["requirements", "architecture", "code", "infrastructure"];

const PAST = ["rejected", "deprecated", "superseded", "dropped", "retired"];
export const isPast = (note) => PAST.includes(note.status);

const FROM_TARGET = {
  implements: "implemented by",
  decided_by: "decided for",
  requires: "required by",
  deployed_in: "deployed",
  caused_by: "caused",
  affects: "affected by",
  supports: "supported by",
  supersedes: "superseded by",
  consolidated_from: "consolidated into",
};
/** What one end of a link says of the other. */
export const relation = (link, from = link.source) =>
  (from !== link.source && FROM_TARGET[link.type]) || spaced(link.type);

export const ORIGINS = {
  reference: "a reference in the source",
  local: "the local judge",
  llm: "the LLM judge",
  agent: "an agent",
  person: "a person",
};

export const spaced = (name) => name.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const kindOf = (kind) => (kind === "module" ? "file" : spaced(kind));
export const refOf = (note) => (note.kind === "commit" ? note.ref?.slice(0, 7) : note.ref);

/** A file is known by its name; its folders go elsewhere. */
export const titleOf = (note) =>
  note.kind === "module" && note.title === note.path ? note.title.split("/").pop() : note.title;

// In UTC, as the date control is: otherwise a note could be absent "as of" its own day.
export const dated = (parts) => {
  const format = new Intl.DateTimeFormat("en-GB", { ...parts, timeZone: "UTC" });
  return (moment) => (Number.isNaN(+new Date(moment)) ? moment : format.format(new Date(moment)));
};
export const day = dated({ day: "numeric", month: "short", year: "numeric" });
