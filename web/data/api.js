// Requests to the daemon's public API.
import { queryString } from "../lib/router.js";

/**
 * @typedef {object} Failure an error as the API words it
 * @property {string} code
 * @property {string} message
 * @property {string} [detail]
 * @property {string} [hint]
 * @property {string} [file]
 * @property {number} [line]
 * @property {number} [column]
 * @property {Failure[]} [more]
 */

const KEY_ITEM = "interlace.key";
const UNREACHABLE = {
  code: "unreachable",
  message: "The daemon cannot be reached",
  hint: 'check that "interlace serve" is running; this page reconnects by itself',
};

export class ApiError extends Error {
  /** @param {Failure} failure @param {object} [result] what a failed operation still reported */
  constructor(failure, result) {
    super(failure.message);
    Object.assign(this, failure, { result });
  }
}

/** A number as the daemon wrote it, since a double would round BIGINT and DECIMAL values. */
export class Numeral {
  constructor(text) {
    this.text = text;
  }

  toString() {
    return this.text;
  }

  toJSON() {
    return JSON.rawJSON?.(this.text) ?? Number(this.text);
  }
}

/** Sends "unauthorized" when the daemon wants a key, or another one. */
export const access = new EventTarget();

export const storedKey = () => sessionStorage.getItem(KEY_ITEM);

export function storeKey(key) {
  if (key) sessionStorage.setItem(KEY_ITEM, key);
  else sessionStorage.removeItem(KEY_ITEM);
}

/** A template tag that escapes the values in a path. */
export const path = (pieces, ...values) => String.raw(pieces, ...values.map(encodeURIComponent));

/** @returns {Promise<Response>} a successful response; any other is thrown as an ApiError */
export async function send(method, route, { params = {}, body, signal, key = storedKey() } = {}) {
  const headers = {};
  if (key) headers.Authorization = `Bearer ${key}`;
  if (body) headers["Content-Type"] = "application/json";
  // Relative to /ui/, so that a proxy may put the daemon under any prefix.
  const address = `..${route}${queryString(params)}`;
  const options = { method, headers, signal, body: body && JSON.stringify(body) };
  const response = await fetch(address, options).catch(() => {
    throw new ApiError(UNREACHABLE);
  });
  if (response.ok) return response;
  if (response.status === 401) access.dispatchEvent(new Event("unauthorized"));
  const { error, result } = await response.json().catch(() => ({}));
  throw new ApiError(error ?? { message: `The daemon answered ${response.status}` }, result);
}

export const get = async (route, params) => (await send("GET", route, { params })).json();
export const post = async (route, body = {}) => (await send("POST", route, { body })).json();
export const remove = async (route, params) => (await send("DELETE", route, { params })).json();

/** A response's JSON, with each number as a Numeral. */
export const readExactly = async (response) =>
  JSON.parse(await response.text(), (_, value, context) =>
    typeof value === "number" ? new Numeral(context?.source ?? String(value)) : value,
  );

/** @returns {Promise<{columns: string[], types: string[], rows: unknown[][], truncated: boolean}>} */
export const query = async (body) => readExactly(await send("POST", "/query", { body }));
