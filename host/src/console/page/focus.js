// Keys go where the user means. A control that was used by pointer does not keep the focus, and with it Enter, the
// space bar and every shortcut. Whoever moves about by keyboard keeps their place.

let isPointing = false;

/** @param {EventTarget | null} control @param {string} selector */
function release(control, selector) {
  if (isPointing && control instanceof HTMLElement && control.matches(selector)) control.blur();
}

export function releaseFocusAfterPointer() {
  const first = { capture: true };
  addEventListener("keydown", () => (isPointing = false), first);
  addEventListener("pointerdown", ({ target }) => {
    isPointing = true;
    // A canvas may cancel the press, and then the browser leaves the focus in the field.
    if (target instanceof HTMLCanvasElement) release(document.activeElement, "input, select");
  }, first);
  addEventListener("click", ({ target }) => {
    if (target instanceof Element) release(target.closest("a, button, input, tr"), ":not(input), [type=checkbox]");
  });
  addEventListener("change", ({ target }) => release(target, "select"));
}
