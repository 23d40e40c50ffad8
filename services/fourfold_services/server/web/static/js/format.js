// Formats dates, numbers, kinds and links as text.

// The server generates this module from the declared link types.
import { LINK_LABELS } from "./link_labels.js";

export const LANES = ["requirements", "architecture", "code", "infrastructure"];

const PAST = ["rejected", "deprecated", "superseded", "dropped", "retired"];
export const isPast = (note) => PAST.includes(note.status);

/** A link's label as read from the note `from`, such as "implements" or "implemented by". */
export const relation = (link, from = link.source) => LINK_LABELS[link.type][from === link.source ? 0 : 1];

export const ORIGINS = {
  reference: "a reference in the source",
  local: "the local judge",
  llm: "the LLM judge",
  agent: "an agent",
  person: "a person",
};

export const withSpaces = (name) => name.replaceAll("_", " ");
export const capitalise = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** A message or a reason may start with a path or a name, whose case matters. So only a common word is capitalised. */
export const asSentence = (text) =>
  (/^(?:an?|the|this|that|these|there|they|it|its|no|not|nothing|only|both|you|your|cannot|could|give) /.test(text) ? capitalise(text) : text);
export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const kindOf = (kind) => (kind === "module" ? "file" : withSpaces(kind));
export const span = ([first, last]) => (first === last ? String(first) : `${first}-${last}`);
/** A long path loses its folders. */
export const shortPath = (path) => (path.length > 40 ? path.replace(/.*\//, "…/") : path);

/** A note's ref, without its repository. One that is made of a sha, as a commit's decision's is, shows that. */
export const refOf = ({ kind, ref }) =>
  kind === "commit" ? ref?.slice(0, 7) : ref?.replace(/^.*\/.*(?=[#!]\d+$)/, "").replace(/^(?:decision|merge)-([0-9a-f]{7})[0-9a-f]{5}$/, "$1");

/** A note's title. For a source file that is the file's name, without its folders. */
export const titleOf = (note) =>
  note.kind === "module" && note.title === note.path ? note.title.split("/").pop() : note.title;

// In UTC, as the date control is: otherwise a note could be absent "as of" its own day.
export const dateFormatter = (parts) => {
  const format = new Intl.DateTimeFormat("en-GB", { ...parts, timeZone: "UTC" });
  return (moment) => (Number.isNaN(+new Date(moment)) ? moment : format.format(new Date(moment)));
};
export const day = dateFormatter({ day: "numeric", month: "short", year: "numeric" });
export const isoDay = (moment) => new Date(moment).toISOString().slice(0, 10);

/** How long ago, such as "3 days ago". */
export function ago(moment) {
  const minutes = (Date.now() - Date.parse(moment)) / 60_000;
  const [unit, size] = [["day", 1440], ["hour", 60]].find(([, size]) => minutes >= size) ?? ["minute", 1];
  return minutes < 1 ? "just now" : `${count(Math.floor(minutes / size), unit)} ago`;
}
