import type { ReactNode } from "react";
import { figure } from "./words";

type Props = { first: number; children: ReactNode[] };

/** A list inside a notice. Its end is folded away, so that what is under the notice stays in view. */
export const Folded = ({ first, children }: Props) => (
  <>
    <ul>{children.slice(0, first)}</ul>
    {children.length > first && (
      <details>
        <summary>Show {figure(children.length - first)} more</summary>
        <ul>{children.slice(first)}</ul>
      </details>
    )}
  </>
);
