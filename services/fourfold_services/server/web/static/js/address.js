// Reads and changes the address, which holds a view's whole state as #/view?name=value.

export function currentRoute() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "why", params: Object.fromEntries(new URLSearchParams(query)) };
}

export function query(params) {
  const given = Object.entries(params).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const href = (view, params = {}) => `#/${view}${query(params)}`;

/** The address of this view, with some of its parameters changed. */
export const hrefWith = (changes) => href(currentRoute().view, { ...currentRoute().params, ...changes });

/** Draw this view again, with what the server says now. */
export const refresh = () => dispatchEvent(new Event("hashchange"));

export function go(address) {
  if (address === location.hash) refresh();
  else location.hash = address;
}

/** Change the address without drawing again, for a change that is on the screen already. */
export const replaceParams = (changes) => history.replaceState(history.state, "", hrefWith(changes));
