// Keeps the reader's place in each entry of the browser's history, for Back, Forward and a reload.
// The browser cannot do that itself, since a view is drawn only after the server has answered.

history.scrollRestoration = "manual";

const main = document.querySelector("main");
/** A live list: showing more of one list may add the lists inside it. */
const pagedLists = main.getElementsByClassName("paged");
const all = (selector) => [...main.querySelectorAll(selector)];
/** The key of the entry whose view is on the screen. */
let shownEntry;
/** The text of the link that had the focus in the last view. */
let followed;

/** Call this before the view on the screen is replaced. */
export function leavePlace() {
  savePlace();
  shownEntry = undefined;
  followed = document.activeElement.closest("main a")?.textContent;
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

/** Call this once a view is laid out. A new entry starts at `top`, and shows its `data-reveal` element. */
export function restorePlace(top) {
  shownEntry = history.state?.entry ?? `fourfold-place ${Math.random()}`;
  history.replaceState({ ...history.state, entry: shownEntry }, "");
  const saved = JSON.parse(sessionStorage.getItem(shownEntry));
  const { scrolled = top ?? 0, lengths = [], opened = [], link } = saved ?? {};
  lengths.forEach((length, index) => pagedLists[index]?.shown < length && pagedLists[index].show(length));
  all("details").forEach((details, index) => (details.open ||= opened[index]));
  // A link that only changed this view, such as a tab, keeps the focus.
  const focused = saved ? all("a")[link] : top !== undefined && all("a").find((one) => one.textContent === followed);
  if (focused && document.activeElement === main) focused.focus({ preventScroll: true });
  scrollTo(0, scrolled);
  if (!saved) main.querySelector("[data-reveal]")?.scrollIntoView({ block: top === undefined ? "start" : "nearest" });
}

addEventListener("pagehide", savePlace);
