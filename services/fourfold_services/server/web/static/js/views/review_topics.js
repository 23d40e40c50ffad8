// The topics of the review queue. For each key: a button's label, what it did, and its choice.

import { linkChoice } from "./review_verdicts.js";

export const VERDICT_KEYS = ["a", "s", "r"];

const onLink = (action) => ({ link }) => linkChoice(link, action);
const onFinding = (action) => ({ finding }) => ({ action, id: finding.id });
const onSuggestion = (action) => ({ notes }) => ({ action, id: notes[0].id });
const onPair = (action, first, type) => ({ notes }) =>
  ({ action, source: notes[first].id, target: notes[1 - first].id, type });

const LINK = {
  a: { label: "Accept", done: "Accepted.", choice: onLink("accept") },
  r: { label: "Reject", done: "Rejected.", choice: onLink("reject") },
};

export const TOPICS = {
  finding: {
    name: "Findings",
    a: { label: "Resolve", hint: "It was true, and is put right", done: "Resolved.", choice: onFinding("resolve") },
    r: { label: "Dismiss", hint: "It is wrong, or does not matter", done: "Dismissed.", choice: onFinding("dismiss") },
  },
  dispute: {
    name: "Disputes", one: "Dispute",
    a: { label: "Keep first", done: "The first supersedes the second.", choice: onPair("accept", 0, "supersedes") },
    s: { label: "Keep second", done: "The second supersedes the first.", choice: onPair("accept", 1, "supersedes") },
    r: { label: "Keep both", done: "Both are kept.", choice: onPair("reject", 0) },
  },
  suggestion: {
    name: "Suggestions", one: "Suggested capture",
    a: { label: "Keep", done: "Kept as a private note.", choice: onSuggestion("keep") },
    s: { label: "Share", done: "Shared with the project.", choice: onSuggestion("share") },
    r: { label: "Discard", done: "Discarded.", choice: onSuggestion("discard") },
  },
  link: { name: "Links", one: "Proposed link", ...LINK },
  subject: { name: "Subjects", one: "Unconfirmed subject", ...LINK },
};
