import { History } from "lucide-react";
import { api, read } from "../api/client";
import { type Decision, ofDecision } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { Cited } from "../text/Cited";
import { Button, firstClick } from "../ui/Button";
import { Labelled } from "../ui/Labelled";
import { Notice } from "../ui/Notice";
import { statusOf, summaryOf } from "./labels";
import { keep, type Pair, useComparison, useLaterRivals } from "./queries";

/** What a decision may replace, and the reversed decisions that bear on it. */
export function EarlierDecisions({ id }: { id: string }) {
  const { pairs = [], precedents = [] } = useComparison(id) ?? {};
  return (
    <>
      <Question pairs={pairs} />
      {precedents.map(({ decision: old, turned_down }) => (
        <Notice
          key={old.ref}
          icon={History}
          title={
            <Cited
              text={
                turned_down
                  ? `${old.ref} turned this down: ${turned_down}`
                  : `${old.ref} said the same, and was ${statusOf(old).toLowerCase()}`
              }
            />
          }
        >
          <Reason text={turned_down ? old.reasoning : old.ended_because} />
        </Notice>
      ))}
    </>
  );
}

export function LaterDecisions({ decision }: { decision: Decision }) {
  return useLaterRivals(decision).map((pair) => (
    <Question key={pair.newer.ref} pairs={[pair]} from="older" />
  ));
}

const Reason = ({ text }: { text?: string | null }) =>
  text ? <Labelled label="Why">{text}</Labelled> : <p>No reason was recorded.</p>;

function Question({ pairs, from = "newer" }: { pairs: Pair[]; from?: "newer" | "older" }) {
  const replace = useAction(({ newer, older }: Pair) =>
    read(
      api.POST("/api/decisions/{decision_id}/replace", {
        ...ofDecision(newer.decision_id),
        body: { supersedes: older.decision_id },
      }),
    ),
  );
  const keepAll = useAction((newer: Decision) =>
    keep(newer, {
      decision_ids: pairs.map(({ older }) => older.decision_id),
      changed_in: Math.max(...pairs.map((pair) => pair.changed_in)),
    }),
  );
  const newer = pairs[0]?.newer;
  const mayEdit = useCan("editor");
  if (!newer) return null;
  const one = pairs.length === 1;
  return (
    <Notice
      tone="warning"
      role="status"
      title={`Does ${newer.ref} replace ${one ? "this one" : "one of these"}?`}
      actions={
        mayEdit && (
          <>
            {pairs.map((pair) => (
              <Button
                key={pair.older.ref}
                small
                busy={replace.isPending}
                onClick={firstClick(() => replace.mutate(pair))}
              >
                Replace {pair.older.ref} with {newer.ref}
              </Button>
            ))}
            <Button
              small
              kind="quiet"
              busy={keepAll.isPending}
              onClick={() => keepAll.mutate(newer)}
            >
              Keep {one ? "both" : "them all"}
            </Button>
          </>
        )
      }
    >
      {pairs.map(({ older, turned_down }) => {
        const other = from === "newer" ? older : newer;
        return (
          <div key={older.ref}>
            <p className="typed">
              <Cited text={other.ref} /> {summaryOf(other)}
            </p>
            {turned_down && (
              <div className="quoted">
                <p className="typed">
                  {older.ref} turned this down: {turned_down}
                </p>
                <Reason text={older.reasoning} />
              </div>
            )}
          </div>
        );
      })}
    </Notice>
  );
}
