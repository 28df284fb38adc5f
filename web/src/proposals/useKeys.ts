import { useEffect } from "react";

const TYPING = "textarea, select, form, dialog, input:not([type=checkbox], [type=radio])";

/** Single keys that work anywhere on the screen, unless the PM is typing. */
export function useKeys(actions: Record<string, () => void>) {
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      const target = event.target as Element;
      const action = actions[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      // The arrow keys of a group of radio buttons are its own.
      const isArrow = event.key.startsWith("Arrow");
      if (target.closest(TYPING) || (isArrow && target.matches("[type=radio]"))) return;
      event.preventDefault();
      // A key that is held down moves on through the list, but settles only one.
      if (!event.repeat || isArrow || "jk".includes(event.key)) action();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
}
