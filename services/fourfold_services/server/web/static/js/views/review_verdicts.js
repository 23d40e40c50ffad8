// Sends verdicts to the server, from whichever view.

import { currentRoute, refresh } from "../address.js";
import { post } from "../api.js";
import { action, toast } from "../components.js";

export const verdictOn = ({ source, target, type }, action) => ({ action, source, target, type });
export const undoOf = ({ source, target }) => ({ action: "undo", source, target });

/** The Accept and Reject buttons for a link. A view of a past date has none. */
export function verdicts(link) {
  const undo = async () => {
    await post("verdict", undoOf(link));
    toast("Taken back.");
    refresh();
  };
  const giveVerdict = (verdict) => async () => {
    await post("verdict", verdictOn(link, verdict));
    toast(verdict === "accept" ? "Link accepted." : "Link rejected. No judge will make it again.",
      null, action("button.back", "Undo", undo));
    refresh();
  };
  return !currentRoute().params.as_of && [
    link.state !== "accepted" && action("button", "Accept", giveVerdict("accept")),
    link.state !== "rejected" && action("button", "Reject", giveVerdict("reject")),
  ];
}
