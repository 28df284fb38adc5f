/** The focused element and all around it, nearest first. A dialog's own are left out. */
let trail: HTMLElement[] = [];
let wasInDialog = false;

const isInDialog = ({ target }: Event) => target instanceof Element && target.closest("dialog");

function takesFocus(element: HTMLElement) {
  if (!element.isConnected) return false;
  if (element.tabIndex < 0 && !element.hasAttribute("tabindex")) {
    element.tabIndex = -1;
    element.addEventListener("blur", () => element.removeAttribute("tabindex"), { once: true });
  }
  element.focus({ preventScroll: true });
  return document.activeElement === element;
}

/**
 * When the focused control goes, as a dialog's opener often does once its work is done, the
 * keyboard goes on from the nearest thing that is left, and not from the top of the page.
 */
export function keepFocus() {
  addEventListener("pointerdown", (event) => {
    if (!isInDialog(event)) trail = [];
  });
  addEventListener("focusin", (event) => {
    wasInDialog = !!isInDialog(event);
    if (wasInDialog) return;
    const path = event.composedPath().filter((each) => each instanceof HTMLElement);
    trail = path.slice(0, path.indexOf(document.body));
  });
  new MutationObserver(() => {
    if (document.activeElement !== document.body || document.querySelector("dialog[open]")) return;
    // A control that is still there was left on purpose, as when a phone's keyboard is put away.
    if (trail[0]?.isConnected && !wasInDialog) return;
    if (!trail.some(takesFocus)) trail = [];
  }).observe(document.body, { childList: true, subtree: true });
}
