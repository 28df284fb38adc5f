import { useState } from "react";
import { useLocation } from "wouter";
import { refusal, type Schemas } from "../api/client";
import {
  type Artifact,
  type ArtifactSummary,
  type Project,
  useAbout,
  useArtifacts,
} from "../api/queries";
import { createDocument } from "../api/work";
import { to } from "../shell/paths";
import { useSources } from "../sources/queries";
import { Dialog } from "../ui/Dialog";
import { Radios, Segments, Select, TextArea, TextField } from "../ui/fields";
import { TextOrFile } from "../ui/files";
import { Notice } from "../ui/Notice";
import { useSubmit } from "../ui/useSubmit";
import { isoDay } from "../ui/words";
import { TagChoice } from "./Coverage";
import { type DocumentType, isReport, STATUSES, TARGETS, TYPES } from "./labels";
import { SourcePicker } from "./SourcePicker";
import { ownChange } from "./seen";

const WAYS = [
  ["draft", "Draft from decisions"],
  ["import", "Import Markdown"],
] as const;
const TYPE_NAMES = Object.entries(TYPES).map(
  ([key, { name }]) => [key as DocumentType, name] as const,
);
const TARGET_NAMES = Object.entries(TARGETS) as [Artifact["publish_target"], string][];
const WRITTEN_FROM_A_PRD: DocumentType[] = ["user_stories", "epic", "technical_spec"];
const BLANK = {
  way: "draft" as "draft" | "import",
  type: "prd" as DocumentType,
  target: "confluence" as Artifact["publish_target"],
  title: "",
  instructions: "",
  prd: "",
  tags: [] as string[],
  since: "",
  sources: [] as string[],
  content: "",
  fileName: "",
};

/** The document that the project has already, and what the PM wants done about it. */
type Existing = { artifact_title: string; version: number; answer: "next_version" | "separate" };
type Props = { project: Project; sessionId?: string; type?: DocumentType; onClose: () => void };

const isImport = ({ way, type }: Pick<typeof BLANK, "way" | "type">) =>
  way === "import" && !isReport(type);

const headingOf = (content: string) =>
  /^\s*(?:---\r?\n.*?\n---\s+)?# +([^\r\n]+)/s.exec(content)?.[1]?.trim();

export function NewDocumentDialog({ project, sessionId, type = "prd", onClose }: Props) {
  const [, navigate] = useLocation();
  const hasModel = !!useAbout().data?.model;
  const documents = useArtifacts(project.project_id).data ?? [];
  const sources = useSources(project.project_id).data ?? [];
  const [existing, setExisting] = useState<Existing>();
  const prdsFor = (type: DocumentType) =>
    documents.filter(
      (x) => WRITTEN_FROM_A_PRD.includes(type) && x.artifact_type === "prd" && x.version,
    );
  const usualTitle = ({ way, type, content, fileName, tags }: typeof BLANK) =>
    (isImport({ way, type }) && (headingOf(content) || fileName.replace(/\.\w+$/, ""))) ||
    `${project.name}: ${TYPES[type].name}${tags.length > 0 ? ` on ${tags.join(", ")}` : ""}` +
      (type === "status_update" ? `, ${isoDay(new Date())}` : "");

  function bodyOf(typed: typeof BLANK): Schemas["NewArtifact"] {
    const prd = prdsFor(typed.type).find((each) => each.artifact_id === typed.prd);
    return {
      artifact_type: typed.type,
      publish_target: typed.target,
      title: typed.title.trim() || usualTitle(typed),
      if_exists: existing?.answer ?? "ask",
      tags: typed.tags.length > 0 ? typed.tags : null,
      since: (typed.type === "status_update" && typed.since) || null,
      ...(isImport(typed)
        ? { content: typed.content, file_name: typed.fileName || null }
        : {
            instructions: (!isReport(typed.type) && typed.instructions.trim()) || null,
            based_on: [
              ...(prd ? [{ artifact_id: prd.artifact_id, version: prd.version }] : []),
              ...sources
                .filter((each) => !isReport(typed.type) && typed.sources.includes(each.source_id))
                .map(({ source_id }) => ({ source_id })),
            ],
          }),
    };
  }

  const { values, field, set, dialog } = useSubmit(
    `${isReport(type) ? type : "document"}.${project.project_id}`,
    { ...BLANK, type },
    async (typed, key) => {
      const body = bodyOf(typed);
      const place = { ...project, session_id: sessionId };
      try {
        return ownChange(await createDocument(place, body, `${key}-${body.if_exists}`));
      } catch (error) {
        const found = refusal<Existing>(error, "exists");
        if (found) setExisting({ ...found, answer: "next_version" });
        throw error;
      }
    },
    onClose,
    (artifact) => navigate(to.document(artifact)),
  );
  const { isPending, error } = dialog.action;
  const action = { isPending, error: refusal(error, "exists") ? null : error };
  const submit = isImport(values) ? "Import" : "Draft";

  if (existing) {
    const { artifact_title: title, version, answer } = existing;
    const answers = [
      [
        "next_version",
        "Make it the next version",
        `Version ${version} stays in the history, and publishing updates the same ${values.target === "jira" ? "issues" : "page"}.`,
      ],
      ["separate", "Make a separate document", "The two are reviewed and published apart."],
    ] as const;
    return (
      <Dialog key="existing" title="New document" submit={submit} {...dialog} action={action}>
        <Notice role="status" title={`This project already has “${title}”.`} />
        <Radios
          label="What to make"
          options={answers}
          value={answer}
          onChange={(answer) => setExisting({ ...existing, answer })}
        />
      </Dialog>
    );
  }
  const prds = prdsFor(values.type);
  return (
    <Dialog title="New document" submit={submit} {...dialog} action={action}>
      {!isReport(values.type) && <Segments label="How" options={WAYS} {...field("way")} />}
      <div className="pair">
        <Select
          label="Type"
          options={TYPE_NAMES}
          value={values.type}
          onChange={(type) => set({ ...values, type, target: TYPES[type].target })}
        />
        <Select label="Publishes to" options={TARGET_NAMES} {...field("target")} />
      </div>
      <TextField label="Title" placeholder={usualTitle(values)} {...field("title")} />
      {values.way === "draft" && prds.length > 0 && (
        <Select
          label="Written from"
          options={[["", "The approved PRD, or else the newest"], ...prds.map(optionOf)]}
          {...field("prd")}
        />
      )}
      <TagChoice
        project={project}
        without={prds.length > 0 && values.way === "draft" ? "Same as the PRD" : "All decisions"}
        {...field("tags")}
      />
      {values.way === "draft" && !isReport(values.type) && (
        <SourcePicker sources={sources} {...field("sources")} />
      )}
      {values.type === "status_update" && (
        <TextField
          label="Since"
          type="date"
          optional
          max={isoDay(new Date())}
          hint="By default, since the last update."
          {...field("since")}
        />
      )}
      {isReport(values.type) ? (
        <p className="muted">
          {values.type === "decision_log"
            ? "What is in force, and what was reversed or deferred, with every reason."
            : "What was decided, reversed, answered and published, and what is still open."}{" "}
          It is written straight from your decisions, never by a model.
        </p>
      ) : values.way === "import" ? (
        <TextOrFile
          label="Markdown"
          rows={6}
          placeholder="Paste it, or choose a file"
          accept=".md,.markdown,.txt"
          onFile={(content, fileName) => set({ ...values, content, fileName })}
          {...field("content")}
        />
      ) : hasModel ? (
        <TextArea label="Instructions for the writer" optional {...field("instructions")} />
      ) : (
        <p className="muted">
          With no model connected, the draft is the template filled in from your decisions and
          brief, with quotations from your sources and the gaps marked. Stories come from the
          requirements in your PRD.
        </p>
      )}
    </Dialog>
  );
}

const optionOf = ({ artifact_id, title, version, status }: ArtifactSummary) =>
  [artifact_id, `${title} · Version ${version} · ${STATUSES[status][0]}`] as const;
