// Sends verdicts to the server, from whichever view, in the order in which they were given.

import { currentRoute, refresh } from "../address.js";
import { post } from "../api.js";
import { action, toast } from "../components.js";

let last = Promise.resolve();

/** Send this once the server has answered all before it, so that none overtakes another. */
function inOrder(send) {
  const sent = last.then(send);
  last = sent.catch(() => {});
  return sent;
}

export const give = (choices) => inOrder(() => post("verdicts", { choices }));
export const takeBack = (id) => inOrder(() => post("verdict", { action: "undo", id }));

export const linkChoice = ({ source, target, type }, action) => ({ action, source, target, type });

/** For a verdict that was refused as stale: show how things are now, and pass the error on. */
export function redrawIfStale(error) {
  if (error.status === 409) refresh();
  throw error;
}

/** The Accept and Reject buttons for a link. A view of a past date has none. */
export function verdicts(link) {
  const undo = (id) => async () => {
    await takeBack(id).catch(redrawIfStale);
    toast("Taken back.");
    refresh();
  };
  const button = (verdict, label, done) => action("button", label, async () => {
    // This replaces the last verdict's Undo, which would else be pressed for this one.
    toast("Sending…");
    const choice = { ...linkChoice(link, verdict), seen: `${link.state}:${link.origin}` };
    const given = await give([choice]).catch(redrawIfStale);
    toast(done, null, given.verdict && action("button.back", "Undo", undo(given.verdict)));
    refresh();
  });
  return !currentRoute().params.as_of && [
    link.state !== "accepted" && button("accept", "Accept", "Link accepted."),
    link.state !== "rejected" && button("reject", "Reject", "Link rejected. No judge will make it again."),
  ];
}
