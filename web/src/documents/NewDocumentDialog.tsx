import { useLocation } from "wouter";
import { type Artifact, type Project, useAbout } from "../api/queries";
import { createDocument } from "../api/work";
import { to } from "../shell/paths";
import { Dialog } from "../ui/Dialog";
import { Segments, Select, TextArea, TextField } from "../ui/fields";
import { TextOrFile } from "../ui/files";
import { useSubmit } from "../ui/useSubmit";
import { type DocumentType, TARGETS, TYPES } from "./labels";

const WAYS = [
  ["draft", "Draft from decisions"],
  ["import", "Import Markdown"],
] as const;
const TYPE_NAMES = Object.entries(TYPES).map(
  ([key, { name }]) => [key as DocumentType, name] as const,
);
const TARGET_NAMES = Object.entries(TARGETS) as [Artifact["publish_target"], string][];
const BLANK = {
  way: "draft" as "draft" | "import",
  type: "prd" as DocumentType,
  target: "confluence" as Artifact["publish_target"],
  title: "",
  instructions: "",
  content: "",
};

type Props = { project: Project; sessionId?: string; onClose: () => void };

export function NewDocumentDialog({ project, sessionId, onClose }: Props) {
  const [, navigate] = useLocation();
  const hasModel = !!useAbout().data?.model;
  const usualTitle = (type: DocumentType) => `${project.name}: ${TYPES[type].name}`;
  const { values, field, set, dialog } = useSubmit(
    `document.${project.project_id}`,
    BLANK,
    ({ way, type, target, title, instructions, content }, key) => {
      const body = {
        artifact_type: type,
        publish_target: target,
        title: title.trim() || usualTitle(type),
        ...(way === "import" ? { content } : { instructions: instructions.trim() || null }),
      };
      return createDocument({ ...project, session_id: sessionId }, body, key);
    },
    onClose,
    (artifact) => navigate(to.document(artifact)),
  );

  function take(content: string, name: string) {
    const heading = /^\s*# +(.+)/.exec(content)?.[1];
    set({ ...values, content, title: values.title || heading || name.replace(/\.\w+$/, "") });
  }

  return (
    <Dialog title="New document" submit={values.way === "draft" ? "Draft" : "Import"} {...dialog}>
      <Segments label="How" options={WAYS} {...field("way")} />
      <div className="pair">
        <Select
          label="Type"
          options={TYPE_NAMES}
          value={values.type}
          onChange={(type) => set({ ...values, type, target: TYPES[type].target })}
        />
        <Select label="Publishes to" options={TARGET_NAMES} {...field("target")} />
      </div>
      <TextField label="Title" placeholder={usualTitle(values.type)} {...field("title")} />
      {values.way === "import" ? (
        <TextOrFile
          label="Markdown"
          rows={6}
          placeholder="Paste it, or choose a file"
          accept=".md,.markdown,.txt"
          onFile={take}
          {...field("content")}
        />
      ) : hasModel ? (
        <TextArea label="Instructions for the writer" optional {...field("instructions")} />
      ) : (
        <p className="muted">
          With no model connected, the draft is the template filled in from your decisions, with the
          gaps marked. Stories come from the requirements in your PRD.
        </p>
      )}
    </Dialog>
  );
}
