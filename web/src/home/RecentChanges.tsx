import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { cache } from "../api/cache";
import { api, read, type Schemas } from "../api/client";
import { ofProject, type Project } from "../api/queries";
import { useCan } from "../api/role";
import { useOther } from "../reviews/people";
import { sourcePath, to } from "../shell/paths";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Loaded } from "../ui/Loaded";
import { humanised, When } from "../ui/words";

type Change = Schemas["ProjectChange"];

const FIRST = 6;
const MOST = 100;
const ENDINGS = ["replaced", "retracted", "deferred", "undone"];

type Props = { project: Project; onDraftUpdate: () => void };

export function RecentChanges({ project, onDraftUpdate }: Props) {
  const { project_id } = project;
  const mayEdit = useCan("editor");
  const [shown, setShown] = useState(FIRST);
  const query = useQuery({
    queryKey: ["changes", project_id],
    queryFn: () =>
      read(
        api.GET(
          "/api/projects/{project_id}/changes",
          ofProject(project_id, { order: "newest" as const, limit: MOST }),
        ),
      ),
  });
  const fresh = useUnseen(project, query.data?.items);
  return (
    <section aria-label="What changed">
      <h2 className="row">
        <span className="grow">
          What changed{" "}
          {fresh.size > 0 && <Badge tone="accent">{fresh.size} since you last looked</Badge>}
        </span>
        {mayEdit && !!query.data?.items.length && (
          <Button small kind="quiet" onClick={onDraftUpdate}>
            Draft a status update
          </Button>
        )}
      </h2>
      <Loaded query={query}>
        {({ items }) => {
          const limit = Math.max(shown, 1 + items.findLastIndex((each) => fresh.has(keyOf(each))));
          return items.length === 0 ? (
            <p className="muted">Nothing yet.</p>
          ) : (
            <div className="list changes">
              {items.slice(0, limit).map((each) => (
                <Row
                  key={keyOf(each)}
                  project={project}
                  change={each}
                  isNew={fresh.has(keyOf(each))}
                />
              ))}
              {limit < items.length && (
                <div className="list-row">
                  <Button small kind="quiet" onClick={() => setShown(MOST)}>
                    Show earlier ones
                  </Button>
                </div>
              )}
            </div>
          );
        }}
      </Loaded>
    </section>
  );
}

const keyOf = ({ at, id }: Change) => `${at} ${id}`;

/** What is new stays marked during this visit, and counts as seen from then on. */
function useUnseen({ project_id }: Project, changes: Change[] = []) {
  const [fresh, setFresh] = useState(new Set<string>());
  const unseen = changes.filter((each) => each.unseen);
  if (unseen.some((each) => !fresh.has(keyOf(each))))
    setFresh(new Set([...fresh, ...unseen.map(keyOf)]));
  const until = unseen[0]?.at;
  useEffect(() => {
    if (!until) return;
    const request = { params: { path: { project_id } }, body: { until } };
    // If this fails, they are only shown as new once more.
    read(api.PUT("/api/projects/{project_id}/seen", request)).then(
      () =>
        cache.invalidateQueries({
          predicate: ({ queryKey }) => ["waiting", "changes"].includes(`${queryKey[0]}`),
        }),
      () => {},
    );
  }, [project_id, until]);
  return fresh;
}

function Row({ project, change, isNew }: { project: Project; change: Change; isNew: boolean }) {
  const by = useOther()(change.by, change.by_name);
  const { id, type, action, ref, replaced_by, subject, at } = change;
  const href = {
    decision: to.decision({ ...project, decision_id: id }),
    artifact: to.document({ artifact_id: id }),
    source: sourcePath({ ...project, source_id: id }),
    question: undefined,
    brief: to.brief(project),
    project: to.members(project),
  }[type];
  const words = (
    <>
      <span className="ref">
        {humanised(action)} {ref} {replaced_by && `by ${replaced_by}`}
      </span>
      <span className={ENDINGS.includes(action) ? "grow clamp struck" : "grow clamp"}>
        {subject}
      </span>
      <small>
        {isNew && <span className="new-dot" role="img" aria-label="New" />}
        {by && `${by} · `}
        <When at={at} />
      </small>
    </>
  );
  return href ? (
    <Link href={href} className="list-row">
      {words}
    </Link>
  ) : (
    <div className="list-row">{words}</div>
  );
}
