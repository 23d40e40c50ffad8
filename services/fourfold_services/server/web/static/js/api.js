// Calls the server's API. The token is sent in a header, not a cookie, so no other site can use it.

import { query } from "./address.js";

const KEY = "fourfold-token";

export const token = {
  get: () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY),
  keep(value, lasting) {
    token.forget();
    (lasting ? localStorage : sessionStorage).setItem(KEY, value);
  },
  forget() {
    sessionStorage.removeItem(KEY);
    localStorage.removeItem(KEY);
  },
};

async function call(path, options = {}) {
  const headers = { ...options.headers };
  if (token.get()) headers.Authorization = `Bearer ${token.get()}`;
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Check that it is still running.");
  });
  if (response.ok) return response;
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
