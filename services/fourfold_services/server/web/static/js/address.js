// All that a view shows is in the address, as #/view?name=value.

export function here() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "why", params: Object.fromEntries(new URLSearchParams(query)) };
}

export function query(params) {
  const given = Object.entries(params).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const href = (view, params = {}) => `#/${view}${query(params)}`;

/** This view, with some of its parameters changed. */
export const varied = (changes) => href(here().view, { ...here().params, ...changes });

/** Draw this view again, with what the server says now. */
export const refresh = () => dispatchEvent(new Event("hashchange"));

export function go(address) {
  if (address === location.hash) refresh();
  else location.hash = address;
}

/** Put in the address what is on the screen already. */
export const remember = (changes) => history.replaceState(null, "", varied(changes));
