// Finding and making elements. The lab's page inlines it, so it imports nothing.

/**
 * @template {Element} T
 * @param {string} selector @param {new () => T} type @param {ParentNode} within
 */
export function select(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`no ${type.name} matches ${selector}`);
  return element;
}

/**
 * Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
export function make(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @param {string} text */
export function listItem(text) {
  return make("li", "", text);
}

/**
 * Leaves text that has not changed alone, and with it the reader's selection.
 * @param {Element} element @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Sets the text of each `data-field` by its name. @param {ParentNode} within @param {Record<string, string>} texts */
export function setFields(within, texts) {
  for (const [name, text] of Object.entries(texts)) setText(select(`[data-field="${name}"]`, Element, within), text);
}

/** How full the style sheet draws a bar. @param {HTMLElement} element @param {number} share */
export function setShare(element, share) {
  element.style.setProperty("--share", Math.min(1, Math.max(0, share || 0)).toFixed(3));
}

/**
 * Gives an element one child for each item. Children are reused, so that focus and clicks survive an update.
 * @template Item
 * @template {Element} Child
 * @param {Element} parent @param {Item[]} items
 * @param {() => Child} create @param {(child: Child, item: Item, index: number) => void} fill
 */
export function setChildren(parent, items, create, fill) {
  while (parent.children.length > items.length) parent.lastElementChild?.remove();
  items.forEach((item, index) => {
    fill(/** @type {Child} */ (parent.children[index] ?? parent.appendChild(create())), item, index);
  });
}

/** @param {Element} list @param {string[]} texts */
export function setItems(list, texts) {
  setChildren(list, texts, () => make("li"), setText);
}

/**
 * Keeps the choice if it is still on offer.
 * @param {HTMLSelectElement} menu @param {[value: string, label: string][]} options @param {string} [preferred]
 */
export function setOptions(menu, options, preferred) {
  const wanted = [menu.value, preferred].find((choice) => options.some(([value]) => value === choice));
  setChildren(menu, options, () => make("option"), (option, [value, label]) => {
    if (option.getAttribute("value") !== value) option.value = value;
    setText(option, label);
  });
  if (wanted !== undefined && menu.value !== wanted) menu.value = wanted;
}

/**
 * Whether a key press is not for a shortcut: it is for a field, a dialog, an earlier listener or the browser.
 * @param {KeyboardEvent} event
 */
export function isSpokenFor({ target, ctrlKey, metaKey, altKey, defaultPrevented }) {
  const fields = "dialog *, select, textarea, input:not([type=range], [type=checkbox], [type=radio])";
  const isTyped = target instanceof Element && target.matches(fields);
  return isTyped || defaultPrevented || ctrlKey || metaKey || altKey;
}
