// Asking before an action that cannot be undone.

import { select, setFields } from "./dom.js";

/**
 * Answers whether the user has agreed.
 * @param {{ question: string, consequence: string, action: string }} texts @returns {Promise<boolean>}
 */
export function confirmAction(texts) {
  const dialog = select("#confirm", HTMLDialogElement);
  setFields(dialog, texts);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
