import { useLocation } from "wouter";
import { useHistoryState } from "wouter/use-browser-location";
import type { Decision } from "../api/queries";
import { EarlierDecisions } from "./Conflicts";

type Recorded = Pick<Decision, "decision_id">;

/** Has `Resembling` ask about a new decision on this screen, unless the PM has left it. */
export function useResemblingQuestion() {
  const [here, navigate] = useLocation();
  return ({ decision_id }: Recorded) => {
    // Held in the browser's history, so that the question outlasts a reload.
    if (location.pathname === here)
      navigate(here, { replace: true, state: { recorded: { decision_id } } });
  };
}

/** Asks, as the chat does, whether a new decision replaces one that is like it. */
export function Resembling() {
  const recorded = useHistoryState<{ recorded?: Recorded } | null>()?.recorded;
  return recorded && <EarlierDecisions key={recorded.decision_id} id={recorded.decision_id} />;
}
