import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { type MouseEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "./Button";
import { figure } from "./words";

const PAGE = 50;

type Props<T> = {
  items: T[];
  /** Where more come from, if the items are only the start of the list. */
  from?: UseInfiniteQueryResult;
  /** How many are shown at first. */
  first?: number;
  /** An item that is shown however far down it is, such as the one that a link names. */
  reach?: (item: T, index: number) => boolean;
  /** The element of a row. */
  as?: "div" | "li";
  children: (item: T, index: number) => ReactNode;
};

/** The rows of a long list, a page at a time. */
export function Paged<T>(props: Props<T>) {
  const { items, from, first = PAGE, reach, as: Row = "div", children } = props;
  const [asked, setAsked] = useState(first);
  const shown = Math.max(asked, reach ? items.findIndex(reach) + 1 : 0);
  const left = items.length - shown;
  const goesOn = !!from?.hasNextPage;
  const isShort = goesOn && left <= 0 && !from.isError;
  const goOnFrom = useFocusOnNewRows(isShort && left < 0);
  useEffect(() => {
    if (isShort && !from.isFetching) from.fetchNextPage();
  });
  function showMore(event: MouseEvent<HTMLElement>) {
    goOnFrom(event.currentTarget.parentElement?.previousElementSibling);
    setAsked(shown + PAGE);
    if (from?.isError) from.fetchNextPage();
  }
  return (
    <>
      {items.slice(0, shown).map(children)}
      {(left > 0 || goesOn) && (
        <Row className="list-row">
          <Button small kind="quiet" busy={isShort && left < 0} onClick={showMore}>
            {goesOn ? "Show more" : `Show ${Math.min(left, PAGE)} more`}
          </Button>
          {!goesOn && left > PAGE && <small>of {figure(left)}</small>}
        </Row>
      )}
    </>
  );
}

/** The keyboard goes on at the first new row, since the button has moved far down or gone. */
function useFocusOnNewRows(isWaiting: boolean) {
  const lastOld = useRef<Element>(null);
  useEffect(() => {
    if (isWaiting || !lastOld.current) return;
    const row = lastOld.current.nextElementSibling;
    lastOld.current = null;
    const target = row?.matches("a, [tabindex]") ? row : row?.querySelector("a, button, select");
    if (target instanceof HTMLElement) target.focus({ preventScroll: true });
  });
  return (row?: Element | null) => {
    lastOld.current = row ?? null;
  };
}
