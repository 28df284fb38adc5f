import type { Schemas } from "../api/client";
import { Badge, type Tone } from "../ui/Badge";

export type Publication = Schemas["Publication"];
type Published = { publications: Publication[] };
type Remote = NonNullable<Publication["remote"]>;
export type Changed = Exclude<Remote["state"], "same" | null>;

const CHANGES: Record<Changed, [string, Tone]> = {
  gone: ["Deleted", "danger"],
  archived: ["Archived", "warning"],
  edited: ["Edited", "warning"],
};
export const STAGES = {
  done: ["Done", "success"],
  in_progress: ["In progress", "accent"],
  not_started: ["Not started", "plain"],
} as const satisfies Record<NonNullable<Remote["category"]>, [string, Tone]>;

const siteOf = ({ kind }: Publication) => (kind === "page" ? "Confluence" : "Jira");

/** The pages or issues that still follow the document. */
export const liveItems = ({ publications }: Published) =>
  publications.filter((each) => each.external_id && !["removed", "followed"].includes(each.state));

export const isMissing = ({ remote }: Publication) =>
  remote?.state === "gone" || remote?.state === "archived";

export const itemsThatAre = (artifact: Published, state: Changed) =>
  liveItems(artifact).filter((each) => each.remote?.state === state);

/** What to say of a page or an issue in place of "Published". */
export function changeOf(item: Publication): [string, Tone] | undefined {
  const state = item.remote?.state;
  if (!state || state === "same") return undefined;
  return [`${CHANGES[state][0]} in ${siteOf(item)}`, CHANGES[state][1]];
}

/** The same for a whole document. */
export function documentChangeOf(artifact: Published): [string, Tone] | undefined {
  const items = liveItems(artifact);
  const changed = items.filter(changeOf);
  const [first] = changed;
  if (!first) return undefined;
  const alike = changed.every((each) => each.remote?.state === first.remote?.state);
  return alike && (changed.length === items.length || first.remote?.state === "edited")
    ? changeOf(first)
    : [`Changed in ${siteOf(first)}`, "warning"];
}

/** An issue's status in Jira's own words, and anything that has happened to it there. */
export function RemoteBadges({ item }: { item: Publication }) {
  const { remote } = item;
  const change = changeOf(item);
  return (
    <span className="badges">
      {change && <Badge tone={change[1]}>{change[0]}</Badge>}
      {remote?.category && <Badge tone={STAGES[remote.category][1]}>{remote.status}</Badge>}
    </span>
  );
}
