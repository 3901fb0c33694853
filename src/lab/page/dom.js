// Finding and making elements.
/* exported select, listItem */

/**
 * @template {Element} T
 * @param {string} selector @param {new () => T} type @param {ParentNode} within
 */
function select(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`no ${type.name} matches ${selector}`);
  return element;
}

/** @param {string} text */
function listItem(text) {
  return Object.assign(document.createElement("li"), { textContent: text });
}
