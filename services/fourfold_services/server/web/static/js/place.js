// Keeps the reader's place in each entry of the browser's history, for Back, Forward and a reload.
// The browser cannot do that itself, since a view is drawn only after the server has answered.

history.scrollRestoration = "manual";

const main = document.querySelector("main");
/** A live list: showing more of one list may add the lists inside it. */
const pagedLists = main.getElementsByClassName("paged");
const all = (selector) => [...main.querySelectorAll(selector)];
/** The key of the entry whose view is on the screen. */
let shownEntry;

/** Call this before the view on the screen is replaced. */
export function leavePlace() {
  savePlace();
  shownEntry = undefined;
}

function savePlace() {
  if (!shownEntry) return;
  sessionStorage.setItem(shownEntry, JSON.stringify({
    scrolled: scrollY,
    lengths: [...pagedLists].map((list) => list.shown),
    opened: all("details").map((details) => details.open),
    link: all("a").indexOf(document.activeElement),
  }));
}

/**
 * Call this once a view is laid out. In a new entry it scrolls to `top` or, without that, to the
 * view's `data-reveal` element or its start.
 */
export function restorePlace(top) {
  shownEntry = history.state?.entry ?? `fourfold-place ${Math.random()}`;
  history.replaceState({ ...history.state, entry: shownEntry }, "");
  const { scrolled = top, lengths = [], opened = [], link } = JSON.parse(sessionStorage.getItem(shownEntry)) ?? {};
  lengths.forEach((length, index) => pagedLists[index]?.shown < length && pagedLists[index].show(length));
  all("details").forEach((details, index) => (details.open ||= opened[index]));
  if (document.activeElement === main) all("a")[link]?.focus({ preventScroll: true });
  scrollTo(0, scrolled ?? 0);
  if (scrolled === undefined) main.querySelector("[data-reveal]")?.scrollIntoView();
}

addEventListener("pagehide", savePlace);
