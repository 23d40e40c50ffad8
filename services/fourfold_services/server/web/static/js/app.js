// The entry point: draws the view that the address names.

import { currentRoute, href, refresh, replaceParams } from "./address.js";
import { token } from "./api.js";
import { h, flattenChildren } from "./dom.js";
import { state } from "./components.js";
import { leavePlace, restorePlace } from "./place.js";
import * as coverage from "./views/coverage.js";
import * as file from "./views/file.js";
import * as health from "./views/health.js";
import * as note from "./views/note.js";
import * as review from "./views/review.js";
import * as timeline from "./views/timeline.js";
import * as why from "./views/why.js";
import { asSentence, capitalise } from "./format.js";

const VIEWS = new Map(Object.entries({ why, note, file, review, coverage, timeline, health }));
const main = document.querySelector("main");
const forget = document.getElementById("forget");
/** The number of the latest call of `draw`. An earlier call that is still waiting gives up. */
let latestDrawId = 0;
/** The question or note on the screen. While it stays the same, so does the scroll position. */
let shownPage;

async function draw() {
  const drawId = ++latestDrawId;
  // `fourfold ui` opens an address with a key, which must not stay in the browser's history.
  const { key } = currentRoute().params;
  if (key) {
    token.keep(`${key}_${crypto.randomUUID()}`);
    replaceParams({ key: "" });
  }
  const { view } = currentRoute();
  const module = VIEWS.get(view);
  main.setAttribute("aria-busy", "true");
  const entered = fieldValues();
  const body = module ? await module.body(currentRoute().params).catch(errorView) : unknownView();
  if (drawId !== latestDrawId) return;

  const { params } = currentRoute();
  const field = main.contains(document.activeElement) && document.activeElement.name;
  const enteredMeanwhile = [...fieldValues()].filter(([name, value]) => value !== entered.get(name));
  const scrolled = scrollY;
  leavePlace();
  // A view's frame holds its controls. It is drawn even if the body fails, so that bad input can be corrected.
  main.replaceChildren(...flattenChildren(module?.frame?.(params), body));
  for (const [name, value] of enteredMeanwhile) Object.assign(fieldNamed(name) ?? {}, { value });
  if (!main.querySelector("h1")) main.prepend(h("h1.unseen", {}, capitalise(view)));
  document.title = `${params.q ?? main.querySelector("h1").textContent} · Fourfold`;
  for (const link of document.querySelectorAll(".bar nav a")) {
    link.ariaCurrent = link.hash === href(view) ? "page" : null;
  }
  forget.hidden = !token.get();
  const same = shownPage === (shownPage = `${view} ${params.q ?? params.id ?? params.path ?? params.incident} ${params.skip} ${params.group} ${params.show}`);
  const first = main.querySelector("[data-focus]") ?? fieldNamed(field);
  (first ?? main).focus({ preventScroll: true });
  // A diagram takes its height in the next frame.
  requestAnimationFrame(() => setTimeout(() => {
    // Back changes the address a moment before it starts the next draw.
    if (drawId !== latestDrawId || view !== currentRoute().view) return;
    restorePlace(same ? scrolled : undefined);
    main.setAttribute("aria-busy", "false");
  }));
}

const fieldValues = () => new Map([...main.querySelectorAll("input[name]")].map(({ name, value }) => [name, value]));
const fieldNamed = (name) => main.querySelector(`[name="${name}"]`);

const unknownView = () =>
  state("There is no such view", "Check the address.", h("a.button", { href: href("why") }, "Ask a question"));

function errorView(error) {
  if (error.status === 401) return askForToken();
  if (error.empty) {
    return state("Nothing is stored yet", "Run `fourfold ingest .` in a repository, or let an agent add a note. Then look again.");
  }
  const title = error.status === 404 ? "Not found" : "That did not work";
  const retry = h("button", { onclick: refresh }, "Try again");
  return h(".state.failed", { role: "alert" }, h("h2", {}, title), h("p", {}, asSentence(error.message)), retry);
}

function askForToken() {
  // A header takes only printable ASCII.
  const secret = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "off", "data-focus": true });
  const lasting = h("input", { type: "checkbox" });
  const onsubmit = (event) => {
    event.preventDefault();
    token.keep(secret.value.trim(), lasting.checked);
    refresh();
  };
  return state(
    token.refused ? "That token was not accepted" : "This server needs a token",
    "Whoever runs it can make you one with `fourfold token`. The page shows what the token may see.",
    h("form.token", { onsubmit },
      h("label", {}, "Token", secret),
      h("label.check", {}, lasting, "Remember it in this browser"),
      h("button.primary", {}, "Continue")));
}

forget.addEventListener("click", () => {
  token.forget();
  refresh();
});
addEventListener("hashchange", draw);
draw();
