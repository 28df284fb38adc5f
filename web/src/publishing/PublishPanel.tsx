import "./publishing.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { api, read } from "../api/client";
import { pace } from "../api/pace";
import { type Artifact, ofArtifact } from "../api/queries";
import { useCan } from "../api/role";
import { ForgottenNotice } from "../documents/SourceNotices";
import { StaleNotice } from "../documents/StaleNotice";
import { GapsNotice, MarksNotice } from "../documents/todo/notices";
import { isMissing, liveItems } from "../remote/labels";
import { to } from "../shell/paths";
import { SiteNotice } from "../shell/Setup";
import { countAssumptions } from "../text/marks";
import { LinkButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Loaded } from "../ui/Loaded";
import { Warnings } from "../ui/Notice";
import { count } from "../ui/words";
import { Items } from "./Items";
import { OtherSiteNotice, Outcome } from "./Outcome";
import { Quotations } from "./Quotations";
import { TargetForm } from "./TargetForm";

/** In place of the form, for as long as the server would refuse it. */
function Blockers({ artifact }: { artifact: Artifact }) {
  const settle = (
    <LinkButton small href={to.document(artifact)}>
      Settle them
    </LinkButton>
  );
  return (
    <>
      <StaleNotice artifact={artifact} />
      <ForgottenNotice artifact={artifact} />
      <MarksNotice artifact={artifact} actions={settle} />
      <GapsNotice artifact={artifact} />
    </>
  );
}

/** A very long backlog comes in several answers. */
async function readPreview(id: string) {
  const part = (cursor?: string) => {
    const params = { ...ofArtifact(id).params, query: { cursor } };
    return read(api.GET("/api/artifacts/{artifact_id}/preview", { params }));
  };
  const whole = await part();
  while (whole.next) {
    const { items, next } = await part(whole.next);
    Object.assign(whole, { items: [...whole.items, ...items], next });
  }
  return whole;
}

export function PublishPanel({ artifact }: { artifact: Artifact }) {
  const { artifact_id: id, version, status, updated_at } = artifact;
  const canPublish = useCan("editor");
  const publishing = useQuery({
    queryKey: ["publishing", id, updated_at],
    queryFn: () => read(api.GET("/api/artifacts/{artifact_id}/publishing", ofArtifact(id))),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state: { data } }) =>
      (data?.reading_comments || data?.check?.done === false) && 2 * pace(true),
  });
  const preview = useQuery({
    queryKey: [
      "preview",
      id,
      version,
      status,
      artifact.stale.length,
      liveItems(artifact).filter(isMissing).length,
    ],
    queryFn: () => readPreview(id),
    placeholderData: keepPreviousData,
    enabled: version > 0 && !artifact.problem,
  });
  if (version === 0) return <Empty icon={Send} title="There is no text to publish yet" />;
  if (artifact.problem) {
    return (
      <Empty icon={Send} title="The stories cannot be read as they stand">
        {artifact.problem}
      </Empty>
    );
  }
  const assumptions = countAssumptions(artifact.content);
  const toCheck = assumptions ? [`The text has ${count(assumptions, "assumption")} to check.`] : [];
  const quotations = preview.data?.quotations ?? [];
  const quoted = new Set(quotations.map((each) => each.warning));
  const warnings = preview.data?.warnings.filter((each) => !quoted.has(each)) ?? [];
  const blocked =
    status !== "publishing" &&
    artifact.stale.length + artifact.marks.length + artifact.forgotten.length > 0;
  const missing = liveItems(artifact).some(isMissing);
  const goesOut = artifact.publish_target !== "none";
  return (
    <Loaded query={publishing}>
      {(state) => (
        <div className="sections">
          <div className="stack">
            {!(blocked && status === "publish_failed") && (
              <Outcome artifact={artifact} state={state} />
            )}
            {blocked ? (
              <Blockers artifact={artifact} />
            ) : (
              <>
                {goesOut && status !== "published" && (
                  <Warnings title="Before you publish" lines={[...toCheck, ...warnings]} />
                )}
                {goesOut && status !== "published" && <Quotations quotations={quotations} />}
                {goesOut && <OtherSiteNotice state={state} />}
                {(artifact.allowed.includes("publish") ||
                  (status === "published" && (state.other_site || missing) && canPublish)) && (
                  <TargetForm artifact={artifact} state={state} preview={preview.data} />
                )}
              </>
            )}
          </div>
          {goesOut && (
            <Loaded query={preview}>
              {(plan) => (
                <section className="stack" aria-label="Pages and issues">
                  <Items artifact={artifact} preview={plan} commented={state.commented} />
                </section>
              )}
            </Loaded>
          )}
          {goesOut && <SiteNotice />}
        </div>
      )}
    </Loaded>
  );
}
