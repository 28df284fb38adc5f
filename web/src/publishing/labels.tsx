import { Bookmark, FileText, SquareCheck, Zap } from "lucide-react";
import type { Schemas } from "../api/client";

type Kind = Schemas["Publication"]["kind"];

const ICONS = { page: FileText, epic: Zap, story: Bookmark, task: SquareCheck };

export function ItemIcon({ kind }: { kind: Kind }) {
  const Icon = ICONS[kind];
  return <Icon role="img" aria-label={kind} className={`item-${kind}`} />;
}

export const nameOf = (item: { kind: Kind; external_id: string | null }) =>
  item.kind === "page" ? "Confluence page" : item.external_id;

/** The pages and issues at which publishing has stopped to ask. */
export const waitingItems = ({ status, publications }: Schemas["ArtifactSummary"]) =>
  status === "publish_failed" ? publications.filter((each) => each.problem?.ways_out.length) : [];

export function reasonOf({ code, detail, required_fields }: Schemas["PublishProblem"]) {
  const names = required_fields.map((each) => each.name).join(", ");
  return code === "required_fields" && names
    ? `This Jira project requires: ${names}. Fill that in below.`
    : detail;
}
