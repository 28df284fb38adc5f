import "./coverage.css";
import { useState } from "react";
import { api, read } from "../api/client";
import { type Artifact, ofArtifact } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { useTags } from "../decisions/queries";

/** More tags than these would push the document off the screen. */
const FEW = 8;

type Props = {
  project: { project_id: string };
  value: string[];
  onChange: (tags: string[]) => void;
  /** What it covers with no tag. */
  without: string;
  disabled?: boolean;
};

/** The tags that the project's decisions have, each one click from being covered. */
export function TagChoice({ project, value, onChange, without, disabled }: Props) {
  const tags = [...new Set([...useTags(project.project_id), ...value])].sort();
  const [isOpen, setOpen] = useState(false);
  // One that is switched off stays where it is, so that it can be switched on again.
  const [first] = useState(value);
  const shown = tags.filter(
    (tag) => isOpen || tags.length <= FEW || [...first, ...value].includes(tag),
  );
  if (tags.length === 0) return null;
  return (
    <fieldset className="coverage" disabled={disabled}>
      <legend>Covers</legend>
      <button type="button" aria-pressed={value.length === 0} onClick={() => onChange([])}>
        {without}
      </button>
      {shown.map((tag) => {
        const isOn = value.includes(tag);
        return (
          <button
            key={tag}
            type="button"
            aria-pressed={isOn}
            onClick={() => onChange(isOn ? value.filter((x) => x !== tag) : [...value, tag])}
          >
            #{tag}
          </button>
        );
      })}
      {tags.length > FEW && !disabled && (
        <button
          type="button"
          className="more"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          {isOpen ? "Show fewer" : "Choose tags…"}
        </button>
      )}
    </fieldset>
  );
}

/** A document's subject, which is saved as it is clicked. */
export function Coverage({ artifact }: { artifact: Artifact }) {
  const { artifact_id, tags, unused_tags } = artifact;
  const save = useAction(
    (tags: string[]) =>
      read(
        api.PUT("/api/artifacts/{artifact_id}/tags", {
          ...ofArtifact(artifact_id),
          body: { tags },
        }),
      ),
    { subject: `tags.${artifact_id}` },
  );
  const mayEdit = useCan("editor");
  if (artifact.artifact_type === "status_update") return null;
  return (
    <>
      <TagChoice
        project={artifact}
        without="All decisions"
        value={save.isPending ? save.variables : tags}
        disabled={!mayEdit}
        onChange={save.mutate}
      />
      {unused_tags.length > 0 && (
        <p className="unused-tags" role="status">
          No decision is tagged {unused_tags.map((tag) => `#${tag}`).join(" or ")}.
        </p>
      )}
    </>
  );
}
