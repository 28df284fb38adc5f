import { useCallback } from "react";
import { useSearchParams } from "wouter";

/** A ref for the text, which goes to the section that the address names. */
export function useLinkedSection() {
  const section = useSearchParams()[0].get("section");
  return useCallback(
    (text: HTMLElement | null) => {
      if (!text || !section) return;
      const headings = [...text.querySelectorAll<HTMLElement>("h2, h3, h4, h5, h6")];
      // A story's heading also has its id, and a story may be a list item or a table's row.
      const place =
        headings.find((each) => each.textContent.trim() === section) ??
        [...headings, ...text.querySelectorAll<HTMLElement>("p, li, td")].find((each) =>
          each.textContent.includes(section),
        );
      if (!place) return;
      place.tabIndex = -1;
      place.scrollIntoView();
      place.focus({ preventScroll: true });
    },
    [section],
  );
}
