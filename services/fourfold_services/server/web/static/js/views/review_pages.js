// Pages of the review queue. Verdicts shorten and reorder the queue, so a page is not a range of it:
// it has the best items that the pages before it have not shown.

import { query } from "../address.js";
import { get } from "../api.js";

export const PAGE = 20;
/** The most items that one request asks for. */
const MOST = 200;

const storageKey = (filters, skip) => `fourfold-review ${query({ ...filters, skip })}`;

/** Returns `read(shown, also)` for one page. `shown` has the ids of its cards, `also` those to bring up to date. */
export function pageReader({ skip, ...filters }) {
  const first = Number(skip ?? 0);
  // An address that was not reached by Next has no pages before it, and starts at its number.
  const { start, passed } = JSON.parse(sessionStorage.getItem(storageKey(filters, first))) ?? { start: skip, passed: [] };
  const limit = Math.min(passed.length + PAGE + 1, MOST);

  return async (shown, also) => {
    const [fresh, isPassed] = [[], new Set(passed)];
    let [from, queue, more] = [start];
    do {
      queue = await get("review", { ...filters, skip: from, limit, also: also.join() });
      from = Number(from ?? 0);
      // The items of `also` follow those of the range.
      const range = queue.matters.slice(0, Math.max(0, Math.min(limit, queue.total - from)));
      fresh.push(...range.filter(({ id }) => !isPassed.has(id)));
      more = fresh.slice(PAGE).some(({ id }) => !shown.includes(id));
      from += limit;
    } while (!more && from < queue.total);
    const matters = [...fresh.slice(0, PAGE), ...queue.matters.filter(({ id }) => also.includes(id))];
    /** Tell the next page which items this one has shown. */
    const pass = (ids) => sessionStorage.setItem(storageKey(filters, first + PAGE), JSON.stringify({ start, passed: [...passed, ...ids] }));
    return { ...queue, matters, more, pass };
  };
}
