import { type ReactNode, useState } from "react";
import { Button } from "./Button";

const PAGE = 50;

type Props<T> = {
  items: T[];
  /** How many are shown at first. */
  first?: number;
  /** An item that is shown however far down it is, such as the one that a link names. */
  reach?: (item: T, index: number) => boolean;
  /** The element of a row. */
  as?: "div" | "li";
  children: (item: T, index: number) => ReactNode;
};

/** The rows of a long list, a page at a time. */
export function Paged<T>({ items, first = PAGE, reach, as: Row = "div", children }: Props<T>) {
  const [asked, setAsked] = useState(first);
  const shown = Math.max(asked, reach ? items.findIndex(reach) + 1 : 0);
  const left = items.length - shown;
  return (
    <>
      {items.slice(0, shown).map(children)}
      {left > 0 && (
        <Row className="list-row">
          <Button small kind="quiet" onClick={() => setAsked(shown + PAGE)}>
            Show {Math.min(left, PAGE)} more
          </Button>
          {left > PAGE && <small>of {left.toLocaleString("en")}</small>}
        </Row>
      )}
    </>
  );
}
