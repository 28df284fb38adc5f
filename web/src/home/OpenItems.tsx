import { useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, read } from "../api/client";
import { usePages } from "../api/pages";
import { ofProject, type Project, useArtifacts } from "../api/queries";
import { to } from "../shell/paths";
import { Badge } from "../ui/Badge";
import { explanationOf } from "../ui/explanation";
import { Loaded } from "../ui/Loaded";
import { Paged } from "../ui/Paged";
import { count, figure } from "../ui/words";
import {
  bySubject,
  type Item,
  LABELS,
  LISTED,
  type Listed,
  type ListedItem,
  toListed,
  toPublish,
  withReady,
} from "./openRows";

const SHOWN = 8;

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
  const ready = (useArtifacts(project_id).data ?? []).flatMap(toPublish);
  const counts = { ...useOpenCounts(project_id), publish: ready.length };
  const types = LISTED.filter((each) => counts[each]);
  const type = types.find((each) => each === picked);
  const asked = type === "publish" ? undefined : type;
  const open = usePages(["open", project_id, asked], (page) =>
    api.GET("/api/projects/{project_id}/open", ofProject(project_id, { ...page, type: asked })),
  );
  const from = type === "publish" ? undefined : open;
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
          const listed = items.flatMap(toListed);
          const all = withReady(listed, ready, open.hasNextPage);
          const rows = bySubject(type === "publish" ? ready : type ? listed : all);
          if (proposed + rows.length === 0 && !open.hasNextPage) {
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
              <Paged key={type} items={rows} from={from} first={SHOWN}>
                {(row) => <Row key={row[0]?.id} project={project} items={row} />}
              </Paged>
            </div>
          );
        }}
      </Loaded>
    </section>
  );
}

/** One decision or document, with all that is open about it. It opens where that is settled. */
function Row({ project, items }: { project: Project; items: ListedItem[] }) {
  const [first] = items;
  if (!first) return null;
  const href = first.ref
    ? to.decision({ ...project, decision_id: first.id })
    : to.document(
        { artifact_id: first.id },
        ["failed_publish", "publish"].includes(first.type) ? "publish" : undefined,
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
