import { useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { useHistoryState } from "wouter/use-browser-location";
import { api, read } from "../api/client";
import { type Decision, ofDecision } from "../api/queries";
import { useAction } from "../api/useAction";
import { Cited } from "../text/Cited";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";

type Recorded = Pick<Decision, "decision_id" | "ref">;

/** Held in the browser's history, so that the question outlasts a reload and is asked once. */
export const justRecorded = ({ decision_id, ref }: Recorded) => ({
  recorded: { decision_id, ref },
});

/** Has `Resembling` ask about a new decision on this screen, unless the PM has left it. */
export function useResemblingQuestion() {
  const [here, navigate] = useLocation();
  return (decision: Recorded) => {
    if (location.pathname === here)
      navigate(here, { replace: true, state: justRecorded(decision) });
  };
}

/** Asks, as the chat does, whether a new decision replaces one that is like it. */
export function Resembling() {
  const recorded = useHistoryState<{ recorded?: Recorded } | null>()?.recorded;
  return recorded && <Question key={recorded.decision_id} recorded={recorded} />;
}

function Question({ recorded: { decision_id, ref } }: { recorded: Recorded }) {
  const [path, navigate] = useLocation();
  const answered = () => navigate(path, { replace: true });
  const alike = useQuery({
    queryKey: ["resembling", decision_id],
    queryFn: () =>
      read(api.GET("/api/decisions/{decision_id}/resembling", ofDecision(decision_id))),
  }).data?.items;
  const replace = useAction(async (supersedes: string) => {
    const request = { ...ofDecision(decision_id), body: { supersedes } };
    await read(api.POST("/api/decisions/{decision_id}/replace", request));
    if (location.pathname === path) answered();
  });
  if (!alike?.length) return null;
  const one = alike.length === 1;
  return (
    <Notice
      role="status"
      title={`Does ${ref} replace ${one ? "this one" : "one of these"}?`}
      actions={
        <>
          {alike.map((old) => (
            <Button
              key={old.ref}
              small
              busy={replace.isPending}
              onClick={() => replace.mutate(old.decision_id)}
            >
              Replace {old.ref} with {ref}
            </Button>
          ))}
          <Button small kind="quiet" onClick={answered}>
            Keep {one ? "both" : "them all"}
          </Button>
        </>
      }
    >
      {alike.map((old) => (
        <p key={old.ref}>
          <Cited text={old.ref} /> {old.summary}
        </p>
      ))}
    </Notice>
  );
}
