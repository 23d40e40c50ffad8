// The history of verdicts, in which any that still stands can be taken back.

import { refresh } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { action, badge, list, state, titleLink, toast } from "../components.js";
import { dateFormatter, relation, withSpaces } from "../format.js";
import { PAGE } from "./review_pages.js";
import { pager } from "./review_controls.js";
import { redrawIfStale, takeBack } from "./review_verdicts.js";

const NAMED_IN_GROUP = 3;
const DONE = {
  accept: "Accepted", reject: "Rejected", resolve: "Resolved", dismiss: "Dismissed", reopen: "Reopened",
  keep: "Kept", share: "Shared", discard: "Discarded", revise: "Revised", undo: "Undid a revision of",
};
const STANDINGS = { replaced: "replaced since", taken_back: "taken back" };
const minute = dateFormatter({ day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" });

export async function pastVerdicts({ skip }) {
  const { verdicts, total } = await get("verdicts", { skip, limit: PAGE });
  if (!total) return state("No verdict has been given", "Verdicts from the page, from `fourfold review` and from agents appear here.");
  return [h("ol.matters.given", {}, verdicts.map(pastVerdict)), pager(total, skip, Number(skip ?? 0) + PAGE < total)];
}

function pastVerdict({ id, at, by, author, choices }) {
  const who = by === "agent" ? `an agent${author ? ` of ${author}` : ""}` : (author ?? "a person");
  const standing = choices.filter((choice) => choice.standing === "standing").length;
  const undo = async () => {
    await takeBack(id).catch(redrawIfStale);
    toast("Taken back.");
    refresh();
  };
  return h("li.matter", {},
    list(choices, NAMED_IN_GROUP, pastChoice),
    h(".verdicts", {},
      h("span.muted", {}, `By ${who} · `, h("time", { datetime: at }, minute(at))),
      standing > 0 && action("button", standing > 1 ? `Take back all ${standing}` : "Take back", undo)));
}

function pastChoice({ action: done, on, type, notes: [first, ...others], standing }) {
  const what = {
    pair: () => [titleLink(first), h("span.muted", {}, ` ${relation({ type })} `), titleLink(others[0])],
    finding: () => [h("span.muted", {}, `${withSpaces(type)} on `), titleLink(first)],
  }[on]?.() ?? titleLink(first);
  return h("p", {}, badge(DONE[done]), " ", what, " ", STANDINGS[standing] && badge(STANDINGS[standing], "caution"));
}
