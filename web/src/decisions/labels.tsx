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

export const summaryOf = (decision: { summary: string }) =>
  decision.summary || "Erased with its session";
