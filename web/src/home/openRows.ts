import type { Schemas } from "../api/client";
import type { ArtifactSummary } from "../api/queries";
import type { Tone } from "../ui/Badge";

export type Item = Schemas["OpenItem"];
export type Listed = Exclude<Item["type"], "question" | "proposal"> | "publish";
export type ListedItem = Pick<Item, "id" | "ref" | "subject" | "detail" | "other"> & {
  type: Listed;
};

/** The most pressing first, as the server lists them. */
export const LABELS: Record<Listed, [string, Tone]> = {
  failed_publish: ["Not published", "danger"],
  conflict: ["Conflict", "warning"],
  dependant: ["Check", "warning"],
  remote_change: ["Changed in Atlassian", "warning"],
  stale: ["Stale", "warning"],
  publish: ["To publish", "success"],
  review: ["To review", "accent"],
  comment: ["Feedback", "accent"],
  failed_sync: ["Not checked", "plain"],
  revisit: ["To revisit", "accent"],
  no_reason: ["No reason", "plain"],
};

export const LISTED = Object.keys(LABELS) as Listed[];

export const toListed = ({ type, ...item }: Item): ListedItem[] =>
  type === "question" || type === "proposal" ? [] : [{ ...item, type }];

/** The server does not count an approved document as open, but the page leads on to publishing. */
export function toPublish(artifact: ArtifactSummary): ListedItem[] {
  const { artifact_id: id, title: subject, status, publish_target, stale, version } = artifact;
  if (status !== "approved" || publish_target === "none" || stale.length > 0) return [];
  const detail = `Version ${version} is approved`;
  return [{ type: "publish", id, subject, detail, ref: null, other: null }];
}

/** They go before the first item that is less pressing, which may be on a page not yet read. */
export function withReady(items: ListedItem[], ready: ListedItem[], goesOn: boolean) {
  const at = items.findIndex((each) => LISTED.indexOf(each.type) > LISTED.indexOf("publish"));
  if (at >= 0) return items.toSpliced(at, 0, ...ready);
  return goesOn ? items : [...items, ...ready];
}

export function bySubject(items: ListedItem[]) {
  const rows = new Map<string, ListedItem[]>();
  for (const each of items) rows.set(each.id, [...(rows.get(each.id) ?? []), each]);
  return [...rows.values()];
}
