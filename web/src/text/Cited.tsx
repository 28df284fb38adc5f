import { createContext, type ReactNode, use, useMemo } from "react";
import { Link } from "wouter";
import { useDecisions } from "../api/decisionCopy";
import type { Decision, Project } from "../api/queries";
import { summaryOf } from "../decisions/labels";
import { to } from "../shell/paths";

/** By reference, and by id. */
const Known = createContext(new Map<string, Decision>());

/** References that a document uses for decisions from elsewhere, and so are no links. */
export const NotCited = createContext(new Set<string>());

export const useDecisionByRef = (ref: string) => use(Known).get(ref);

/** The decision that is in force in the place of a past one, if any is. */
export function useSuccessor(ref: string) {
  const known = use(Known);
  let next = known.get(known.get(ref)?.superseded_by ?? "");
  while (next && next.status !== "active") next = known.get(next.superseded_by ?? "");
  return next;
}

/** Lets the text inside it link `D-7` to that decision of the project. */
export function Citations({ project, children }: { project: Project; children: ReactNode }) {
  const { data } = useDecisions(project.project_id);
  const known = useMemo(
    () =>
      new Map(
        data?.flatMap((each) => [each.ref, each.decision_id].map((key) => [key, each] as const)),
      ),
    [data],
  );
  return <Known value={known}>{children}</Known>;
}

function Citation({ text }: { text: string }) {
  const decision = useDecisionByRef(text);
  if (use(NotCited).has(text) || !decision) return text;
  const past = decision.status !== "active";
  return (
    <Link
      href={to.decision(decision)}
      className={past ? "citation past" : "citation"}
      title={past ? `No longer in force: ${summaryOf(decision)}` : summaryOf(decision)}
    >
      {text}
    </Link>
  );
}

export function Cited({ text }: { text: string }) {
  const parts = text.split(/(?<![\w-])(D-\d+)(?![\w-])/);
  return parts.map((part, at) => (at % 2 ? <Citation key={at} text={part} /> : part));
}
