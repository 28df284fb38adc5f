import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { api, read, type Schemas } from "../api/client";
import { ofProject, type Project, seldom } from "../api/queries";
import { sourcePath, to } from "../shell/paths";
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
  const [limit, setLimit] = useState(FIRST);
  const query = useQuery({
    queryKey: ["changes", project_id, limit],
    queryFn: () =>
      read(
        api.GET(
          "/api/projects/{project_id}/changes",
          ofProject(project_id, { order: "newest" as const, limit }),
        ),
      ),
    placeholderData: keepPreviousData,
    refetchInterval: seldom,
  });
  return (
    <section aria-label="What changed">
      <h2 className="row">
        <span className="grow">What changed</span>
        {!!query.data?.items.length && (
          <Button small kind="quiet" onClick={onDraftUpdate}>
            Draft a status update
          </Button>
        )}
      </h2>
      <Loaded query={query}>
        {({ items, next }) =>
          items.length === 0 ? (
            <p className="muted">Nothing yet.</p>
          ) : (
            <div className="list changes">
              {items.map((each) => (
                <Row key={`${each.at} ${each.id}`} project={project} change={each} />
              ))}
              {next && limit < MOST && (
                <div className="list-row">
                  <Button small kind="quiet" onClick={() => setLimit(MOST)}>
                    Show earlier ones
                  </Button>
                </div>
              )}
            </div>
          )
        }
      </Loaded>
    </section>
  );
}

function Row({ project, change }: { project: Project; change: Change }) {
  const { id, type, action, ref, replaced_by, subject, at } = change;
  const href = {
    decision: to.decision({ ...project, decision_id: id }),
    artifact: to.document({ artifact_id: id }),
    source: sourcePath({ ...project, source_id: id }),
    question: undefined,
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
