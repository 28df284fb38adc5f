import { Link } from "wouter";
import { api, read, type Schemas } from "../../api/client";
import { type Decision, ofDecision } from "../../api/queries";
import { useWho } from "../../reviews/people";
import { to } from "../../shell/paths";
import { Cited } from "../../text/Cited";
import { Labelled } from "../../ui/Labelled";
import { dayOf, humanised, When } from "../../ui/words";
import { summaryOf } from "../labels";

type Step = Schemas["LogItem"] & { of: Decision; reworded: boolean; replaces?: string[] };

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

/** The decision with those that came before and after it, and all their steps, oldest first. */
export async function readHistory(decisionId: string) {
  const { items: chain } = await read(
    api.GET("/api/decisions/{decision_id}/history", ofDecision(decisionId)),
  );
  const steps = (await Promise.all(chain.map(stepsOf))).flat();
  return { chain, steps: steps.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at)) };
}

/** A change leaves two steps, side by side and with one reason. It is shown as one. */
function withReplacements(steps: Step[]): Step[] {
  function causeOf(step: Step) {
    const at = steps.indexOf(step);
    return [steps[at - 1], steps[at + 1]].find(
      (each) =>
        each?.action === "recorded" &&
        each.of.decision_id === step.replaced_by?.decision_id &&
        each.of.reasoning === step.reasoning &&
        each.by === step.by,
    );
  }
  return steps
    .filter((step) => !causeOf(step))
    .map((step) => ({
      ...step,
      replaces: steps.filter((each) => causeOf(each) === step).map((each) => each.of.ref),
    }));
}

export function Steps({ steps, decision }: { steps: Step[]; decision: Decision }) {
  const shown = withReplacements(steps);
  return (
    <ol className="history">
      {shown.map((step, at) => {
        const wordings = shown.filter((each) => each.of.ref === step.of.ref && each.reworded);
        const isLatest = step === wordings.at(-1);
        const isOwn = isLatest && step.of.decision_id === decision.decision_id;
        return (
          <li key={at} aria-current={isOwn || undefined}>
            <div className={step.reworded ? `node stack${isOwn ? " own" : ""}` : "minor"}>
              <StepText step={step} holds={isLatest && step.of.status === "active"} />
            </div>
          </li>
        );
      })}
    </ol>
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

function StepText({ step, holds }: { step: Step; holds: boolean }) {
  const { of, action, at, reasoning, reworded, replaced_by, replaces, changed } = step;
  const by = useWho()(step.by, step.by_name);
  const hasOwnReason = action !== "amended" || changed.includes("reasoning");
  const backdated = dayOf(of.decided_at) !== dayOf(at);
  const decided = [
    backdated && `on ${dayOf(of.decided_at)}`,
    of.decided_by && `by ${of.decided_by}`,
  ]
    .filter(Boolean)
    .join(" ");
  return (
    <>
      <p className="muted signature">
        <Link href={to.decision(of)}>{of.ref}</Link>{" "}
        {action === "recorded" && decided && `decided ${decided} · `}
        {whatOf(step)}
        {replaced_by && ` with ${replaced_by.ref}`}
        {!!replaces?.length && ` in place of ${replaces.join(", ")}`} by {by} · <When at={at} />
      </p>
      {reworded && (
        <p className={holds ? "typed strong" : "typed struck"} dir="auto">
          {!holds && <span className="unseen">No longer holds: </span>}
          {summaryOf(step)}
        </p>
      )}
      {reasoning && hasOwnReason && (
        <Labelled label="Why" muted>
          <Cited text={reasoning} />
        </Labelled>
      )}
      {changed.includes("outcome") && <p className="muted typed">{step.outcome}</p>}
    </>
  );
}
