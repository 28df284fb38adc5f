import {
  FileCode2,
  FileSearch,
  FileText,
  Layers,
  Megaphone,
  ScrollText,
  SquareKanban,
} from "lucide-react";
import type { Artifact, ArtifactSummary } from "../api/queries";
import { waitingItems } from "../publishing/labels";
import { documentChangeOf } from "../remote/labels";
import { Badge, type Tone } from "../ui/Badge";

export type DocumentType = Artifact["artifact_type"];

export const TYPES = {
  prd: { name: "PRD", icon: FileText, target: "confluence" },
  user_stories: { name: "User stories", icon: SquareKanban, target: "jira" },
  technical_spec: { name: "Technical spec", icon: FileCode2, target: "confluence" },
  epic: { name: "Epic", icon: Layers, target: "jira" },
  research_summary: { name: "Research summary", icon: FileSearch, target: "confluence" },
  decision_log: { name: "Decision log", icon: ScrollText, target: "confluence" },
  status_update: { name: "Status update", icon: Megaphone, target: "confluence" },
  general: { name: "Other document", icon: FileText, target: "none" },
} as const satisfies Record<DocumentType, unknown>;

/** Whether code writes it from the ledger, so that it takes no template, import or instructions. */
export const isReport = (type: DocumentType) => type === "decision_log" || type === "status_update";

export const TARGETS = { confluence: "Confluence", jira: "Jira", none: "Nowhere" };

export const STATUSES: Record<Artifact["status"], [string, Tone]> = {
  draft: ["Drafting", "busy"],
  review: ["In review", "accent"],
  revision_requested: ["Revising", "busy"],
  revising: ["Revising", "busy"],
  approved: ["Approved", "success"],
  rejected: ["Rejected", "plain"],
  publishing: ["Publishing", "busy"],
  published: ["Published", "success"],
  publish_failed: ["Publish failed", "danger"],
};

export function TypeIcon({ type }: { type: DocumentType }) {
  const Icon = TYPES[type].icon;
  return <Icon />;
}

export const isStale = (artifact: ArtifactSummary) => artifact.stale.length > 0;

/** Whether a refresh would change it, though nothing stops a publish. */
const isBehind = ({ newer_count, amended, uncovered, answered }: ArtifactSummary) =>
  newer_count > 0 || [amended, uncovered, answered].some((each) => each.length > 0);

function statusOf(artifact: ArtifactSummary): [string, Tone] {
  if (artifact.status === "draft" && artifact.error) return ["Draft failed", "danger"];
  if (waitingItems(artifact).length > 0) return ["Needs your answer", "warning"];
  const changed = artifact.status === "published" && documentChangeOf(artifact);
  return changed || STATUSES[artifact.status];
}

/** With `brief`, only the one badge that matters most. */
export function DocumentStatus({
  artifact,
  brief,
}: {
  artifact: ArtifactSummary;
  brief?: boolean;
}) {
  const [name, tone] = statusOf(artifact);
  const stale = isStale(artifact) && tone !== "busy";
  return (
    <span className="badges">
      {!(brief && stale) && <Badge tone={tone}>{name}</Badge>}
      {stale && <Badge tone="warning">Stale</Badge>}
      {!(stale || brief) && tone !== "busy" && isBehind(artifact) && <Badge>Behind</Badge>}
    </span>
  );
}

/** A line of Markdown without its marks. */
export const wordsOf = (line: string) =>
  line
    .replace(/^[\s#>|*+-]+|\s\|\s*$|\*\*/g, "")
    .replace(/ \| /g, " · ")
    .replace(/\\(\W)/g, "$1");
