// Calls the server's API. The token is sent in a header, not a cookie, so no other site can use it.

import { query, refresh } from "./address.js";

const KEY = "fourfold-token";

export const token = {
  get: () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY),
  keep(value, lasting) {
    token.forget();
    token.refused = false;
    (lasting ? localStorage : sessionStorage).setItem(KEY, value);
  },
  forget() {
    sessionStorage.removeItem(KEY);
    localStorage.removeItem(KEY);
  },
  /** Whether the server has refused the last token that was given. */
  refused: false,
};

/** Forget a token that the server refuses, and take what it showed off the screen. */
function dropToken(sent) {
  // Another may have been given since, here or in another tab.
  const holders = [sessionStorage, localStorage].filter((storage) => storage.getItem(KEY) === sent);
  if (!holders.length) return;
  for (const storage of holders) storage.removeItem(KEY);
  token.refused = true;
  refresh();
}

async function call(path, options = {}) {
  const headers = { ...options.headers };
  const sent = token.get();
  if (sent) headers.Authorization = `Bearer ${sent}`;
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Check that it is still running.");
  });
  if (response.ok) return response;
  if (response.status === 401 && sent) dropToken(sent);
  const reply = await response.json().catch(() => ({}));
  const cause = reply.error ?? `The server failed with status ${response.status}. Its log says why.`;
  throw Object.assign(new Error(cause), { status: response.status, empty: reply.empty });
}

export const get = async (path, params = {}) => (await call(path + query(params))).json();

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await call(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** Save a reply as a file. A plain link would not send the token. */
export async function download(path, params, name) {
  const address = URL.createObjectURL(await (await call(path + query(params))).blob());
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
