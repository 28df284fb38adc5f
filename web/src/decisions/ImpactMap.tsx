import { queryOptions, useQueries } from "@tanstack/react-query";
import { useEffect } from "react";
import { Link } from "wouter";
import { cache } from "../api/cache";
import { api, read, type Schemas } from "../api/client";
import {
  type ArtifactSummary,
  type Decision,
  ofDecision,
  type Project,
  useArtifacts,
} from "../api/queries";
import { DocumentStatus, TypeIcon } from "../documents/labels";
import { RefreshButtons } from "../documents/RefreshButtons";
import { ItemIcon, nameOf } from "../publishing/labels";
import { RemoteBadges } from "../remote/labels";
import { Progress } from "../remote/Progress";
import { to } from "../shell/paths";
import { LinkButton } from "../ui/Button";
import { Loading } from "../ui/Loaded";
import { Failure } from "../ui/Notice";
import { Outside } from "../ui/Outside";
import { summaryOf } from "./labels";

type Impact = Schemas["Impact"];

/** For a document whose live pages or issues are not its current version. */
const NEXT_STEPS: Partial<Record<Impact["status"], string>> = {
  review: "Review and publish the update",
  approved: "Publish the update",
  rejected: "Open the rejected document",
};

export const readImpact = (decisionId: string) =>
  read(api.GET("/api/decisions/{decision_id}/impact", ofDecision(decisionId)));

export const impactOf = (decisionId: string) =>
  queryOptions({ queryKey: ["impact", decisionId], queryFn: () => readImpact(decisionId) });

/** The decision, the documents that rest on it, and their pages and issues, as a tree. */
export function ImpactMap({ decision, project }: { decision: Decision; project: Project }) {
  const artifacts = useArtifacts(project.project_id).data ?? [];
  const roots = [...decision.replaces, decision];
  // A writer's new version may rest on other decisions, so the tree is read again with each.
  const versions = artifacts
    .map((each) => `${each.version}${each.status}${each.stale.length}`)
    .join();
  useEffect(() => {
    if (versions) cache.invalidateQueries({ queryKey: ["impact"] });
  }, [versions]);
  const impacts = useQueries({
    queries: roots.map((each) => impactOf(each.decision_id)),
  });
  const trees = roots
    .map((root, at) => ({ root, resting: impacts[at]?.data?.items ?? [] }))
    .filter(({ resting }) => resting.length > 0);
  const pending = impacts.some((each) => each.isPending);
  const error = impacts.find((each) => each.error)?.error ?? null;
  return (
    <section aria-label="What rests on it">
      <h3>
        What rests on it{trees.some(({ root }) => root !== decision) && ", or on what it replaced"}
      </h3>
      <Failure error={error} />
      {pending && <Loading />}
      {!pending && !error && trees.length === 0 && (
        <p className="muted">No document or ticket yet.</p>
      )}
      {trees.map(({ root, resting }) => {
        const past = root !== decision || decision.status !== "active";
        return (
          <div key={root.ref} className="impact">
            <p className="node root">
              <span className="ref">{root.ref}</span>
              <span className={past ? "struck" : undefined}>{summaryOf(root)}</span>
            </p>
            <ul>
              {resting.map((impact) => (
                <Branch
                  key={impact.artifact_id}
                  impact={impact}
                  artifact={artifacts.find((each) => each.artifact_id === impact.artifact_id)}
                />
              ))}
            </ul>
          </div>
        );
      })}
    </section>
  );
}

type BranchProps = {
  impact: Impact;
  artifact?: ArtifactSummary;
};

function Branch({ impact, artifact }: BranchProps) {
  const unanswered = artifact?.stale.find((each) => each.decision_id === impact.decision_id);
  const sent = impact.publications.filter((each) => each.external_id);
  const tone = impact.stale ? "node stale" : "node";
  return (
    <li>
      <div className={`${tone} stack`}>
        <p className="row">
          <TypeIcon type={impact.artifact_type} />
          <Link href={to.document(impact)} className="strong">
            {impact.title}
          </Link>
          {artifact && <DocumentStatus artifact={artifact} />}
        </p>
        <small>
          {impact.sections.length > 0
            ? `In: ${impact.sections.join(" · ")}`
            : "It cites no decision, so it rests on all that were in force."}
        </small>
        <Progress progress={impact.progress} />
        {impact.only_live && (
          <small>Only what was published rests on it now, not version {impact.version}.</small>
        )}
        {artifact && unanswered && (
          <div className="row">
            <RefreshButtons artifact={artifact} shown={[unanswered]} />
          </div>
        )}
        {!unanswered && sent.length > 0 && impact.status in NEXT_STEPS && (
          <div className="row">
            <LinkButton small href={to.document(impact)}>
              {NEXT_STEPS[impact.status]}
            </LinkButton>
          </div>
        )}
      </div>
      {sent.length > 0 && (
        <ul>
          {sent.map((item) => (
            <li key={item.item_id}>
              <p className={`${tone} leaf`}>
                <ItemIcon kind={item.kind} />
                <Outside href={item.external_url}>{nameOf(item)}</Outside>
                <span>{item.title}</span>
                <RemoteBadges item={item} />
              </p>
            </li>
          ))}
        </ul>
      )}
    </li>
  );
}
