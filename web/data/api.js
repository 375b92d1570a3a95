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

/** Sends "heard", with {route, heard, asked: when} as its detail, after each operation. */
export const warnings = new EventTarget();

/** With `trialKey`, a refusal is only about that key. @returns {Promise<Response>} of any status */
async function reach(method, route, { params = {}, body, signal, trialKey }) {
  const key = trialKey ?? storedKey();
  const headers = { Prefer: signal ? "warnings, stop-on-close" : "warnings" };
  if (key) headers.Authorization = `Bearer ${key}`;
  if (body) headers["Content-Type"] = "application/json";
  // Relative to /ui/, so that a proxy may put the daemon under any prefix.
  const address = `..${route}${queryString(params)}`;
  const options = { method, headers, signal, body: body && JSON.stringify(body) };
  const response = await fetch(address, options).catch(() => {
    throw new ApiError(UNREACHABLE);
  });
  if (response.status === 401 && !trialKey) access.dispatchEvent(new Event("unauthorized"));
  return response;
}

/** @returns {Promise<Response>} a successful response; any other is thrown as an ApiError */
export async function send(method, route, options = {}) {
  const response = await reach(method, route, options);
  if (response.ok) return response;
  const { error, result, warnings } = await response.json().catch(() => ({}));
  const failure = error ?? { message: `The daemon answered ${response.status}` };
  throw new ApiError({ ...failure, warnings }, result);
}

/**
 * Performs an operation. Its warnings are shown, unless it is `quiet`.
 * @param {{params?: object, body?: object, signal?: AbortSignal, quiet?: boolean,
 *          parse?: (text: string) => any}} [options]
 */
export async function perform(method, route, { parse = JSON.parse, quiet, ...options } = {}) {
  // What a change warns of matters also to someone who has moved on to another view.
  const asked = method === "GET" ? performance.now() : Infinity;
  const tell = (heard = []) => {
    const detail = { route, heard, asked };
    if (!quiet) warnings.dispatchEvent(new CustomEvent("heard", { detail }));
  };
  const response = await send(method, route, options).catch((error) => {
    tell(error.warnings);
    throw error;
  });
  const answer = parse(await response.text());
  if (!response.headers.has("Preference-Applied")) return answer;
  tell(answer.warnings);
  return answer.result;
}

export const get = (route, params) => perform("GET", route, { params });
export const post = (route, body = {}) => perform("POST", route, { body });
export const remove = (route, params) => perform("DELETE", route, { params });

/** A daemon that cannot work says why with the status 503. */
export const health = async () => (await reach("GET", "/health", {})).json();

/** As JSON.parse, with each number as a Numeral. */
export const parseExactly = (text) =>
  JSON.parse(text, (_, value, context) =>
    typeof value === "number" ? new Numeral(context?.source ?? String(value)) : value,
  );

/**
 * Aborting the signal stops the query in the engine too.
 * @returns {Promise<{columns: string[], types: string[], rows: unknown[][], truncated: boolean}>}
 */
export const query = (body, signal) =>
  perform("POST", "/query", { body, signal, parse: parseExactly });
