import { Link } from "wouter";
import type { ArtifactSummary } from "../api/queries";
import { useOther } from "../reviews/people";
import { to } from "../shell/paths";
import { When } from "../ui/words";
import { DocumentStatus, TYPES, TypeIcon } from "./labels";

export function DocumentRow({ artifact }: { artifact: ArtifactSummary }) {
  const by = useOther()(artifact.version_by, artifact.version_by_name);
  return (
    <Link href={to.document(artifact)} className="list-row">
      <TypeIcon type={artifact.artifact_type} />
      <span className="grow">
        <span className="strong clamp">{artifact.title}</span>
        <small>
          {TYPES[artifact.artifact_type].name}
          {artifact.tags.map((tag) => ` #${tag}`)}
          {artifact.version > 0 && ` · Version ${artifact.version}`} · {by && `${by} · `}
          <When at={artifact.updated_at} />
        </small>
      </span>
      <DocumentStatus artifact={artifact} />
    </Link>
  );
}
