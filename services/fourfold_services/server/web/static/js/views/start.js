// The start page: the project, what it can be asked, what is new in it and what it holds.

import { href } from "../address.js";
import { get, token } from "../api.js";
import { h } from "../dom.js";
import { entry, section, state, withCommands } from "../components.js";
import { LANES, asSentence, capitalise, kindOf, number } from "../format.js";

/** What a domain lacks if it has none of its own kinds of note. */
const LACKS = {
  requirements: "requirements",
  architecture: "decisions",
  code: "commits or code",
  infrastructure: "configuration, deploys or incidents",
};

/** The last questions. They are kept while the viewer and the counts of notes stay the same. */
let tried;

export async function startPage() {
  const { holdings, recent } = await get("start");
  const isEmpty = !Object.values(holdings.notes).flatMap(Object.values).length;
  return [
    h(".welcome", {},
      h("h1", {}, holdings.name ? `Why is ${holdings.name} this way?` : "Why is it this way?"),
      h("p.muted", {}, "Get the reason in the project's own words, and where it was said.")),
    isEmpty ? noNotes() : h(".beginnings", {},
      section("Questions that it can answer", questions(holdings)),
      section("What it holds", domains(holdings)),
      recent.length > 0 && section("Newest", h("ul.rows", {}, recent.map((note) => h("li", {}, entry(note)))))),
  ];
}

export const noNotes = () =>
  state("This project has no notes", "Run `fourfold ingest .` in a repository, or let an agent add a note.");

/** The server tries each question first, which may load the model, so the page does not wait for them. */
function questions(holdings) {
  const key = JSON.stringify([token.get(), holdings]);
  if (tried?.key !== key) tried = { key, reply: get("questions") };
  const box = h(".questions", { "aria-live": "polite" }, h("p.muted.trying", {}, "Trying a few…"));
  const link = (q) => h("li", {}, h("a", { href: href("why", { q }) }, q));
  tried.reply.then(
    ({ questions }) => questions.length
      ? h("ul.rows", {}, questions.map(link))
      : h("p.muted", {}, "Its notes suggest none yet. Ask in your own words, or give a file's path."),
    (error) => {
      tried = undefined;
      return h("p.muted", {}, asSentence(error.message));
    },
  ).then((content) => box.replaceChildren(content));
  return box;
}

export const domains = ({ notes, empty }) =>
  h(".domains", {}, LANES.filter((lane) => notes[lane]).map((lane) =>
    h("div", { class: lane },
      h("h3", {}, capitalise(lane)),
      h("dl", {}, Object.entries(notes[lane]).sort((a, b) => b[1] - a[1]).map(([kind, total]) =>
        [h("dt", {}, capitalise(kindOf(kind))), h("dd", {}, number(total))])),
      empty[lane] && h("p.muted", {}, withCommands(`No ${LACKS[lane]} yet. Run \`${empty[lane]}\``)))));
