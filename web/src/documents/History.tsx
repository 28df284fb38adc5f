import { useQuery } from "@tanstack/react-query";
import { History as HistoryIcon, RotateCcw } from "lucide-react";
import { useState } from "react";
import { api, read, readAll, type Schemas } from "../api/client";
import { type Artifact, ofArtifact } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { useOther, useWho } from "../reviews/people";
import { AGENTS } from "../ui/agents";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Disclosure } from "../ui/Disclosure";
import { Empty } from "../ui/Empty";
import { Select } from "../ui/fields";
import { Loaded } from "../ui/Loaded";
import { toast } from "../ui/toasts";
import { count, When } from "../ui/words";
import { VersionDiff } from "./Diff";
import { restoreVersion, tickFeedback } from "./review";

const VERDICTS = {
  approve: "approved it",
  request_revision: "asked for changes",
  publish: "sent it to publish",
  reject: "rejected it",
};

export function History({ artifact }: { artifact: Artifact }) {
  const { artifact_id, version: current, updated_at } = artifact;
  const versions = useQuery({
    queryKey: ["versions", artifact_id, current],
    queryFn: () =>
      readAll(({ cursor, limit }) =>
        api.GET("/api/artifacts/{artifact_id}/versions", {
          params: { path: { artifact_id }, query: { cursor: Number(cursor ?? 0), limit } },
        }),
      ),
  });
  const reviews = useQuery({
    queryKey: ["reviews", artifact_id, updated_at],
    queryFn: () => read(api.GET("/api/artifacts/{artifact_id}/reviews", ofArtifact(artifact_id))),
  }).data?.items;
  const [who, other] = [useWho("You"), useOther()];
  const makerOf = ({
    created_by,
    acted_by,
    acted_by_name,
  }: Pick<Schemas["VersionSummary"], "created_by" | "acted_by" | "acted_by_name">) => {
    const [agent, asker] = [AGENTS[created_by]?.name, other(acted_by, acted_by_name)];
    return agent ? agent + (asker ? `, for ${asker}` : "") : who(acted_by, acted_by_name);
  };
  if (current === 0) return <Empty icon={HistoryIcon} title="No version yet" />;
  return (
    <Loaded query={versions}>
      {(all) => (
        <div className="list">
          {all.toReversed().map(({ version, change_summary, created_at, ...made }) => (
            <Disclosure
              key={version}
              startsOpen={version === current}
              summary={
                <>
                  <span className="grow">
                    <span className="strong">Version {version}</span>
                    <span className="clamp">{change_summary}</span>
                    <small>
                      {makerOf(made)} · <When at={created_at} />
                    </small>
                  </span>
                  {version === current && <Badge>Current</Badge>}
                </>
              }
            >
              <Changes
                artifact={artifact}
                version={version}
                reviews={reviews?.filter((each) => each.version_reviewed === version) ?? []}
              />
            </Disclosure>
          ))}
        </div>
      )}
    </Loaded>
  );
}

function Verdict({ artifact, review }: { artifact: Artifact; review: Schemas["Review"] }) {
  const { action, created_at, feedback, inline_comments, done } = review;
  const reopen = useAction(() => tickFeedback(artifact, review, false));
  const by = useWho("You")(review.acted_by, review.acted_by_name);
  const mayEdit = useCan("editor");
  const wasToDo = action === "request_revision" && done && (feedback || inline_comments.length > 0);
  return (
    <div className="quoted">
      <small>
        {by} {VERDICTS[action]} · <When at={created_at} />
      </small>
      {feedback && <p className="typed">{feedback}</p>}
      {inline_comments.map(({ line, comment }) => (
        <p key={`${line} ${comment}`} className="typed">
          Line {line}: {comment}
        </p>
      ))}
      {review.thread_ids.length > 0 && (
        <p>With {count(review.thread_ids.length, "comment thread")}.</p>
      )}
      {wasToDo && mayEdit && (
        <Button small kind="quiet" busy={reopen.isPending} onClick={() => reopen.mutate()}>
          Put back on the to-do list
        </Button>
      )}
    </div>
  );
}

type ChangesProps = { artifact: Artifact; version: number; reviews: Schemas["Review"][] };

function Changes({ artifact, version, reviews }: ChangesProps) {
  const { artifact_id } = artifact;
  const [base, setBase] = useState(String(version - 1));
  const earlier = Array.from({ length: version - 1 }, (_, at) => version - 1 - at);
  const restore = useAction(() => restoreVersion(artifact, version), {
    done: (now) => toast(`Version ${version} is back, as version ${now.version}.`),
  });
  return (
    <>
      {reviews.map((each) => (
        <Verdict key={each.review_id} artifact={artifact} review={each} />
      ))}
      <div className="row compare">
        {version > 2 && (
          <Select
            label="Changes since"
            options={earlier.map((n) => [String(n), `Version ${n}`] as const)}
            value={base}
            onChange={setBase}
          />
        )}
        {version !== artifact.version && artifact.allowed.includes("edit") && (
          <Button icon={RotateCcw} busy={restore.isPending} onClick={() => restore.mutate()}>
            Restore version {version}
          </Button>
        )}
      </div>
      <VersionDiff artifactId={artifact_id} from={Number(base)} to={version} />
    </>
  );
}
