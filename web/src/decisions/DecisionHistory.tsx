import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, read, type Schemas } from "../api/client";
import { type Decision, ofDecision } from "../api/queries";
import { useWho } from "../reviews/people";
import { to } from "../shell/paths";
import { Loaded } from "../ui/Loaded";
import { dayOf, humanised, When } from "../ui/words";
import { summaryOf } from "./labels";

type Step = Schemas["LogItem"] & { of: Decision; reworded: boolean };

const ACTIONS: Record<Step["action"], string> = {
  recorded: "recorded",
  replaced: "replaced",
  amended: "reworded",
  kept: "still holds",
  retracted: "retracted",
  undone: "undone",
  restored: "put back in force",
};

async function stepsOf(of: Decision): Promise<Step[]> {
  const { items } = await read(
    api.GET("/api/decisions/{decision_id}/log", ofDecision(of.decision_id)),
  );
  return items.map((step, at) => ({
    ...step,
    of,
    reworded: step.summary !== items[at - 1]?.summary,
  }));
}

/** Every step of the decision, and of those that came before and after it, oldest first. */
async function readSteps(decisionId: string) {
  const chain = await read(api.GET("/api/decisions/{decision_id}/history", ofDecision(decisionId)));
  const steps = await Promise.all(chain.items.map(stepsOf));
  return steps.flat().toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

export function DecisionHistory({ decision }: { decision: Decision }) {
  const { decision_id, version, status } = decision;
  const steps = useQuery({
    queryKey: ["history", decision_id, version, status],
    placeholderData: keepPreviousData,
    queryFn: () => readSteps(decision_id),
  });
  return (
    <section aria-label="History">
      <h3>History</h3>
      <Loaded query={steps}>
        {(all) => (
          <ol className="history">
            {all.map((step, at) => (
              <li key={at} className={step.of.decision_id === decision_id ? "own" : undefined}>
                <StepText step={step} />
              </li>
            ))}
          </ol>
        )}
      </Loaded>
    </section>
  );
}

/** What an amendment did to each field, in the PM's words. */
function edits(step: Step): Record<string, string> {
  const { reasoning, scope, tags, revisit_on } = step;
  return {
    summary: "reworded",
    reasoning: reasoning ? "given a new reason" : "left with no reason",
    scope: `moved to ${humanised(scope)}`,
    tags: tags.length ? `tagged #${tags.join(" #")}` : "left with no tags",
    depends_on: "had its links changed",
    revisit_on: revisit_on ? `to be revisited on ${dayOf(revisit_on)}` : "not to be revisited",
    outcome: step.outcome ? "given an outcome" : "left with no outcome",
  };
}

function whatOf(step: Step) {
  const { action, changed, beside, revisit_on } = step;
  if (action === "amended")
    return changed.map((name) => edits(step)[name]).join(", ") || "revisited";
  if (action === "retracted" && revisit_on) return `deferred until ${dayOf(revisit_on)}`;
  const despite = beside.length ? ` despite ${beside.map((each) => each.ref).join(", ")}` : "";
  return ACTIONS[action] + despite;
}

function StepText({ step }: { step: Step }) {
  const { of, action, at, reasoning, reworded, replaced_by, changed } = step;
  const what = whatOf(step);
  const by = useWho("You")(step.by, step.by_name);
  const hasOwnReason = action === "amended" ? changed.includes("reasoning") : !replaced_by;
  const backdated = action === "recorded" && dayOf(of.decided_at) !== dayOf(at);
  return (
    <>
      <p className="muted">
        <Link href={to.decision(of)}>{of.ref}</Link> {what}
        {replaced_by && ` by ${replaced_by.ref}`} · {by} · <When at={at} />
        {backdated && ` · decided on ${dayOf(of.decided_at)}`}
      </p>
      {reworded && <p className="typed">{summaryOf(step)}</p>}
      {/* A replacement's reason is its successor's, which is listed with that one. */}
      {reasoning && hasOwnReason && <p className="muted typed">Why: {reasoning}</p>}
      {changed.includes("outcome") && <p className="muted typed">{step.outcome}</p>}
    </>
  );
}
