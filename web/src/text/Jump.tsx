import type { MouseEvent, ReactNode } from "react";

/** A link to a place in the same text. An anchor that is not there means the top. */
export function Jump({ anchor, children }: { anchor: string; children: ReactNode }) {
  // Two texts on one screen can have the same anchors, so these are not ids.
  function go(event: MouseEvent<HTMLElement>) {
    event.preventDefault();
    const text = event.currentTarget.closest("article") ?? event.currentTarget.closest(".prose");
    const place = text?.querySelector<HTMLElement>(`[data-anchor="${CSS.escape(anchor)}"]`);
    (place ?? text)?.scrollIntoView();
    place?.focus({ preventScroll: true });
  }
  return (
    <a href={`#${anchor}`} onClick={go}>
      {children}
    </a>
  );
}
