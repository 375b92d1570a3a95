// Asks for an API key, and keeps it for as long as the tab is open.
import { send, storeKey } from "../data/api.js";
import { fill, h } from "../lib/dom.js";
import { ask } from "./dialog.js";
import { errorBox } from "./notices.js";

/** @returns {Promise<boolean>} whether a key that the daemon accepts was stored, or one forgotten */
export function askForKey() {
  const input = h("input", {
    type: "password",
    "aria-label": "API key",
    placeholder: "ilk_…",
    autocomplete: "off",
    pattern: "\\s*[!-~]*\\s*",
    title: "A key has only letters, digits and punctuation",
  });
  const problem = h("div");
  const accept = async () => {
    const key = input.value.trim();
    try {
      if (key) await send("GET", "/runs", { params: { limit: 1 }, trialKey: key });
      storeKey(key);
      return true;
    } catch (error) {
      fill(problem, errorBox(error));
      return false;
    }
  };
  const body = [
    h("p", "To make one: ", h("code", "interlace apikey create NAME --scope read")),
    h("div.field", input),
    problem,
    h(
      "p.note",
      "The key stays in this tab until you close it. Leave the box empty to forget it now.",
    ),
  ];
  return ask({ title: "Enter an API key", body, action: "Use key", accept });
}
