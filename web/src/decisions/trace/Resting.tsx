import { useQueries } from "@tanstack/react-query";
import { Hash } from "lucide-react";
import { useEffect } from "react";
import { Link } from "wouter";
import { cache } from "../../api/cache";
import { type ArtifactSummary, type Decision, type Project, useArtifacts } from "../../api/queries";
import { DocumentStatus, TypeIcon } from "../../documents/labels";
import { RefreshButtons } from "../../documents/RefreshButtons";
import { ItemIcon, nameOf } from "../../publishing/labels";
import { RemoteBadges } from "../../remote/labels";
import { Progress } from "../../remote/Progress";
import { sectionPath, to } from "../../shell/paths";
import { LinkButton } from "../../ui/Button";
import { Loading } from "../../ui/Loaded";
import { Failure } from "../../ui/Notice";
import { Outside } from "../../ui/Outside";
import { impactOf } from "../queries";
import { byDocument, type Impact } from "./documents";

/** For a document whose live pages or issues are not its current version. */
const NEXT_STEPS: Partial<Record<Impact["status"], string>> = {
  review: "Review and publish the update",
  approved: "Publish the update",
  rejected: "Open the rejected document",
};

/** The decision and all that it took the place of, the latest first. */
function withEarlier(decision: Decision, chain: Decision[]): Decision[] {
  const replaced = chain.filter((each) => each.superseded_by === decision.decision_id);
  return [decision, ...replaced.flatMap((each) => withEarlier(each, chain))];
}

type Props = { decision: Decision; chain: Decision[]; project: Project };

/** The documents that rest on the decision or on an earlier one, with their pages and issues. */
export function Resting({ decision, chain, project }: Props) {
  const artifacts = useArtifacts(project.project_id).data ?? [];
  const grounds = withEarlier(decision, chain);
  // A writer's new version may rest on other decisions, so this is read again with each.
  const versions = artifacts
    .map((each) => `${each.version}${each.status}${each.stale.length}`)
    .join();
  useEffect(() => {
    if (versions) cache.invalidateQueries({ queryKey: ["impact"] });
  }, [versions]);
  const answers = useQueries({ queries: grounds.map((each) => impactOf(each.decision_id)) });
  const impacts = byDocument(answers.flatMap((each) => each.data?.items ?? []));
  const error = answers.find((each) => each.error)?.error;
  if (answers.some((each) => each.isPending)) return <Loading />;
  if (error) return <Failure error={error} />;
  if (impacts.length === 0) return <p className="muted">No document or ticket yet.</p>;
  return (
    <ul className="resting">
      {impacts.map((impact) => (
        <li key={impact.artifact_id}>
          <Document
            impact={impact}
            artifact={artifacts.find((each) => each.artifact_id === impact.artifact_id)}
            grounds={grounds}
          />
        </li>
      ))}
    </ul>
  );
}

type DocumentProps = { impact: Impact; artifact?: ArtifactSummary; grounds: Decision[] };

function Document({ impact, artifact, grounds }: DocumentProps) {
  const named = (id?: string) => grounds.find((each) => each.decision_id === id);
  const [ground, live] = [named(impact.decision_id), named(impact.live_on)];
  const unanswered = artifact?.stale.find((each) => each.decision_id === impact.decision_id);
  const sent = impact.publications.filter((each) => each.external_id);
  // A story is a section of its backlog. Once it has an issue, one row stands for both.
  const sections = impact.sections.filter(
    (name) => !sent.some((each) => each.kind !== "page" && each.title === name),
  );
  const notes = [
    ground &&
      (live
        ? `Version ${impact.version} rests on ${ground.ref}, but what was published rests on ${live.ref}.`
        : ground !== grounds[0] && `Written for ${ground.ref}.`),
    impact.sections.length === 0 && "It cites no decision, so it rests on all that were in force.",
    impact.only_live && `Only what was published rests on it now, not version ${impact.version}.`,
  ].filter(Boolean);
  const linked = (name: string) =>
    impact.sections.includes(name) && !impact.only_live ? (
      <Link href={sectionPath(impact, name)}>{name || "At the top"}</Link>
    ) : (
      name || "At the top"
    );
  return (
    <div className={impact.stale ? "node stale" : "node"}>
      <div className="row">
        <TypeIcon type={impact.artifact_type} />
        <Link href={to.document(impact)} className="strong">
          {impact.title}
        </Link>
        {artifact && <DocumentStatus artifact={artifact} />}
        <span className="row next-step">
          {artifact && unanswered && <RefreshButtons artifact={artifact} shown={[unanswered]} />}
          {!unanswered && sent.length > 0 && impact.status in NEXT_STEPS && (
            <LinkButton small href={to.document(impact)}>
              {NEXT_STEPS[impact.status]}
            </LinkButton>
          )}
        </span>
      </div>
      <div className="row">
        {notes.length > 0 && <small>{notes.join(" ")}</small>}
        <Progress progress={impact.progress} />
      </div>
      {sections.length + sent.length > 0 && (
        <ul className="parts" aria-label={`Sections and tickets of ${impact.title}`}>
          {sections.map((name) => (
            <li key={name}>
              <Hash />
              <span className="grow">{linked(name)}</span>
            </li>
          ))}
          {sent.map((item) => (
            <li key={item.item_id}>
              <ItemIcon kind={item.kind} />
              <Outside href={item.external_url}>{nameOf(item)}</Outside>
              <span className="grow">{item.kind !== "page" && linked(item.title)}</span>
              {item.remote?.assignee && <small>{item.remote.assignee}</small>}
              <RemoteBadges item={item} />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
