import { GitFork, Lock } from "lucide-react";
import type { Decision } from "../api/queries";
import { Badge } from "../ui/Badge";

const STATUSES = {
  active: "In force",
  superseded: "Replaced",
  retracted: "Retracted",
  undone: "Undone",
  erased: "Erased",
};

export const statusOf = ({ status, revisit_on }: Decision) =>
  status === "retracted" && revisit_on ? "Deferred" : STATUSES[status];

export const DecisionStatus = ({ decision }: { decision: Decision }) => (
  <Badge tone={decision.status === "active" ? "success" : "plain"}>{statusOf(decision)}</Badge>
);

export const KindIcon = ({ decision }: { decision: Decision }) =>
  decision.kind === "constraint" ? <Lock /> : <GitFork />;

export const isExclusion = ({ scope }: { scope?: string | null }) => scope === "out_of_scope";

/** Without its label, the exclusion “SMS” would read as a decision for SMS. */
export function summaryOf(decision: { summary: string; scope?: string | null }) {
  if (!decision.summary) return "Erased with its session";
  return isExclusion(decision) ? `Out of scope: ${decision.summary}` : decision.summary;
}
