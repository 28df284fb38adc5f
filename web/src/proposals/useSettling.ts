import { useState } from "react";
import { api, once, read } from "../api/client";
import type { Decision } from "../api/queries";
import { useAction } from "../api/useAction";
import { useResemblingQuestion } from "../decisions/Resembling";
import { count } from "../ui/words";

/** The server takes this many in one request, and records all of them or none. */
export const AT_ONCE = 500;

export type Move = "confirm" | "dismiss" | "reopen";
type Done = { ids: string[]; text: string; recorded: boolean };

function recordedText(decisions: Decision[]) {
  const replaced = decisions.flatMap((each) => each.replaces.map((old) => old.ref));
  const what =
    decisions.length === 1
      ? `Recorded as ${decisions[0]?.ref}`
      : `Recorded ${count(decisions.length, "decision")}`;
  return replaced.length ? `${what}, replacing ${replaced.join(", ")}.` : `${what}.`;
}

/** Confirms, dismisses and reopens, and keeps what was done so that it can be undone in turn. */
export function useSettling() {
  const [done, setDone] = useState<Done[]>([]);
  const askIfItReplaces = useResemblingQuestion();
  const action = useAction(async ({ move, ids }: { move: Move; ids: string[] }, key) => {
    const body = { ids };
    if (move === "confirm") {
      const request = { params: { header: once(key) }, body };
      const { items } = await read(api.POST("/api/proposals/confirm", request));
      setDone((all) => [...all, { ids, text: recordedText(items), recorded: true }]);
      if (items.length === 1 && items[0]?.replaces.length === 0) askIfItReplaces(items[0]);
    } else if (move === "dismiss") {
      await read(api.POST("/api/proposals/dismiss", { body }));
      const text = `Dismissed ${count(ids.length, "proposal")}.`;
      setDone((all) => [...all, { ids, text, recorded: false }]);
    } else {
      await read(api.POST("/api/proposals/reopen", { body }));
      setDone((all) => all.filter((each) => !each.ids.every((id) => ids.includes(id))));
    }
  });
  const run = (move: Move, ids: string[]) => {
    if (ids.length && !action.isPending) action.mutate({ move, ids: ids.slice(0, AT_ONCE) });
  };
  const last = done.at(-1);
  return {
    run,
    last,
    undo: () => run("reopen", last?.ids ?? []),
    running: action.isPending ? action.variables.move : null,
  };
}

export type Settling = ReturnType<typeof useSettling>;
