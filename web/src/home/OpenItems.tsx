import { useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, read, type Schemas } from "../api/client";
import { usePages } from "../api/pages";
import { ofProject, type Project, useArtifacts } from "../api/queries";
import { DocumentRow } from "../documents/DocumentRow";
import { to } from "../shell/paths";
import { Badge, type Tone } from "../ui/Badge";
import { explanationOf } from "../ui/explanation";
import { Loaded } from "../ui/Loaded";
import { Paged } from "../ui/Paged";
import { count, figure } from "../ui/words";

type Item = Schemas["OpenItem"];
type Listed = Exclude<Item["type"], "question" | "proposal">;
type ListedItem = Item & { type: Listed };

const SHOWN = 8;
const LABELS: Record<Listed, [string, Tone]> = {
  failed_publish: ["Not published", "danger"],
  conflict: ["Conflict", "warning"],
  dependant: ["Check", "warning"],
  remote_change: ["Changed in Atlassian", "warning"],
  failed_sync: ["Not checked", "plain"],
  stale: ["Stale", "warning"],
  review: ["To review", "accent"],
  comment: ["Feedback", "accent"],
  revisit: ["To revisit", "accent"],
  no_reason: ["No reason", "plain"],
};

const LISTED = Object.keys(LABELS) as Listed[];

const useOpenCounts = (project: string): Partial<Record<Item["type"], number>> =>
  useQuery({
    queryKey: ["open counts", project],
    queryFn: () =>
      read(api.GET("/api/projects/{project_id}/open/counts", ofProject(project, undefined))),
  }).data?.counts ?? {};

/** What is open in the project, for whoever. Questions have a section of their own. */
export function OpenItems({ project }: { project: Project }) {
  const { project_id } = project;
  const [picked, setPicked] = useState<Listed>();
  const counts = useOpenCounts(project_id);
  const types = LISTED.filter((each) => counts[each]);
  const type = types.find((each) => each === picked);
  const open = usePages(["open", project_id, type], (page) =>
    api.GET("/api/projects/{project_id}/open", ofProject(project_id, { ...page, type })),
  );
  const approved = useArtifacts(project_id).data?.filter((each) => each.status === "approved");
  const proposed = (!type && counts.proposal) || 0;
  const total = types.reduce((sum, each) => sum + (counts[each] ?? 0), 0);
  return (
    <section aria-label="Needs attention">
      <h2>Needs attention</h2>
      {total > SHOWN && types.length > 1 && (
        <div className="row chips kinds">
          {types.map((each) => (
            <button
              key={each}
              type="button"
              className="chip"
              aria-pressed={each === type}
              onClick={() => setPicked(each === type ? undefined : each)}
            >
              {LABELS[each][0]} <b>{figure(counts[each] ?? 0)}</b>
            </button>
          ))}
        </div>
      )}
      <Loaded query={open}>
        {(items) => {
          const rows = bySubject(items);
          const named = new Set(items.map((each) => each.id));
          const ready =
            type || open.hasNextPage
              ? []
              : (approved ?? []).filter((x) => !named.has(x.artifact_id));
          if (proposed + rows.length + ready.length === 0 && !open.hasNextPage) {
            return <p className="muted">Nothing, for now.</p>;
          }
          return (
            <div className="list" aria-busy={open.isPlaceholderData}>
              {proposed > 0 && (
                <Link href={to.proposals(project)} className="list-row">
                  <Inbox />
                  <span className="grow strong">{count(proposed, "proposed decision")}</span>
                  <Badge tone="accent">To confirm</Badge>
                </Link>
              )}
              <Paged key={type} items={[...rows, ...ready]} from={open} first={SHOWN}>
                {(row) =>
                  Array.isArray(row) ? (
                    <Row key={row[0]?.id} project={project} items={row} />
                  ) : (
                    <DocumentRow key={row.artifact_id} artifact={row} />
                  )
                }
              </Paged>
            </div>
          );
        }}
      </Loaded>
    </section>
  );
}

const isListed = (item: Item): item is ListedItem => item.type in LABELS;

function bySubject(items: Item[]) {
  const rows = new Map<string, ListedItem[]>();
  for (const each of items.filter(isListed))
    rows.set(each.id, [...(rows.get(each.id) ?? []), each]);
  return [...rows.values()];
}

/** One decision or document, with all that is open about it. It opens where that is settled. */
function Row({ project, items }: { project: Project; items: ListedItem[] }) {
  const [first] = items;
  if (!first) return null;
  const href = first.ref
    ? to.decision({ ...project, decision_id: first.id })
    : to.document(
        { artifact_id: first.id },
        first.type === "failed_publish" ? "publish" : undefined,
      );
  const details = items.flatMap(({ detail, other }) =>
    detail ? [other ? `${detail}: ${other.summary}` : explanationOf(detail).plain] : [],
  );
  return (
    <Link href={href} className="list-row">
      {first.ref && <span className="ref">{first.ref}</span>}
      <span className="grow">
        <span className="strong clamp">{first.subject}</span>
        {details.length > 0 && <small className="clamp">{details.join(" · ")}</small>}
      </span>
      <span className="badges">
        {[...new Set(items.map((each) => each.type))].map((type) => (
          <Badge key={type} tone={LABELS[type][1]}>
            {LABELS[type][0]}
          </Badge>
        ))}
      </span>
    </Link>
  );
}
