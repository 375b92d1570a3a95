// Modal questions.
import { h } from "../lib/dom.js";

function show(dialog) {
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((answer) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      answer(dialog.returnValue === "yes");
    }),
  );
}

/**
 * @param {object} question
 * @param {string} question.title
 * @param {import("../lib/dom.js").Child} question.body
 * @param {string} question.action the label of the button that agrees
 * @param {boolean} [question.dangerous] then Enter alone does not agree
 * @param {() => Promise<boolean>} [question.accept] may keep the dialog open
 * @returns {Promise<boolean>} whether the person agreed
 */
export function ask({ title, body, action, dangerous, accept = async () => true }) {
  const onsubmit = async (event) => {
    event.preventDefault();
    if (await accept()) dialog.close("yes");
  };
  const buttons = h(
    "footer",
    h(
      "button.button",
      { type: "button", autofocus: dangerous, onclick: () => dialog.close() },
      "Cancel",
    ),
    h("button.button", { "data-look": dangerous ? "danger" : "primary" }, action),
  );
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("form", { onsubmit }, h("h2", title), h("div.body", body), buttons),
  );
  return show(dialog);
}

/** Shows something until it is closed. */
export function tell(title, body) {
  const close = h("footer", h("button.button", { onclick: () => dialog.close() }, "Close"));
  const dialog = h("dialog", { "aria-label": title }, h("div.body", h("h2", title), body, close));
  return show(dialog);
}
