import { post } from "../data/api.js";
import { go, href } from "../lib/router.js";
import { button } from "./controls.js";

/**
 * Queues a run of published models, and opens it.
 * @param {string} label
 * @param {{environment: string, select?: string[]}} request
 */
export const refreshButton = (label, request) =>
  button(label, async () => go(href("runs", (await post("/runs", request)).id)), {
    symbol: "play",
  });
