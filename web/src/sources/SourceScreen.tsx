import { FileText, FileUp, Inbox, ListTodo, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import type { Project } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { createDocument } from "../api/work";
import { TYPES } from "../documents/labels";
import { OnlyFor } from "../members/OnlyFor";
import { useProposalCount } from "../proposals/queries";
import { RecordPassage } from "../proposals/RecordPassage";
import { useOther } from "../reviews/people";
import { sourcePath, to } from "../shell/paths";
import { Screen } from "../shell/Screen";
import { Badge } from "../ui/Badge";
import { Button, LinkButton } from "../ui/Button";
import { Select } from "../ui/fields";
import { Loaded } from "../ui/Loaded";
import { Menu } from "../ui/Menu";
import { Notice, Warnings } from "../ui/Notice";
import { useDialog } from "../ui/useDialog";
import { count, dayOf } from "../ui/words";
import { CorrectDialog, ForgetDialog } from "./dialogs";
import { importFiles } from "./imports";
import { factsOf, lengthOf } from "./labels";
import { usePicker } from "./picking";
import { restoreVersion, type Source, useSource, useSourceVersions, useTurns } from "./queries";
import { type Passage, Turns } from "./Turns";
import "./sources.css";

export default function SourceScreen({ project, id }: { project: Project; id: string }) {
  return (
    <Loaded query={useSource(id)}>
      {(source) => <Opened key={id} project={project} source={source} />}
    </Loaded>
  );
}

function Opened({ project, source }: { project: Project; source: Source }) {
  const [, navigate] = useLocation();
  const [params] = useSearchParams();
  const version = Number(params.get("version")) || source.version;
  const edits = useCan("editor");
  const other = useOther()(source.created_by, source.created_by_name);
  const marked = params.get("turn");
  const turns = useTurns(source, version);
  const [passage, setPassage] = useState<Passage | null>(null);
  const proposed = useProposalCount(project.project_id, source.source_id);
  const dialog = useDialog<"correct" | "forget">();
  const [fileInput, chooseFile] = usePicker("file", (picked) => {
    importFiles(project.project_id, picked, source.source_id);
    navigate(to.sources(project));
  });
  const copy = useAction(
    (artifact_type: "prd" | "user_stories", key) => {
      const { source_id, title } = source;
      const publish_target = TYPES[artifact_type].target;
      const body = { artifact_type, publish_target, source_id, title };
      return createDocument(project, { ...body, if_exists: "next_version" }, key);
    },
    { done: (artifact) => navigate(to.document(artifact)) },
  );
  const uses = [
    { label: "Use as a PRD", icon: FileText, run: () => copy.mutate("prd"), of: "document" },
    {
      label: "Use as a backlog",
      icon: ListTodo,
      run: () => copy.mutate("user_stories"),
      of: "backlog",
    },
  ];
  const usual = uses.find((each) => each.of === source.kind);
  return (
    <Screen
      title={source.title}
      parent={{ name: "Sources", href: to.sources(project) }}
      badges={<Badge>{source.ref}</Badge>}
      actions={
        edits && (
          <>
            {usual && (
              <Button icon={usual.icon} busy={copy.isPending} onClick={usual.run}>
                {usual.label}
              </Button>
            )}
            <Menu
              label="Source actions"
              items={[
                ...uses.filter((each) => each !== usual),
                { label: "Add a new version", icon: FileUp, run: chooseFile },
                { label: "Forget", icon: Trash2, run: dialog.opener("forget"), danger: true },
              ]}
            />
            {fileInput}
          </>
        )
      }
    >
      <div className="stack">
        <div className="row">
          <p className="grow muted">
            {factsOf(source)}
            {other && ` · Brought in by ${other}`}
          </p>
          {!!proposed && (
            <LinkButton
              small
              icon={Inbox}
              href={`${to.proposals(project)}?source=${source.source_id}`}
            >
              Review {count(proposed, "decision")}
            </LinkButton>
          )}
          <OnlyFor least="editor">
            <Button small icon={Pencil} onClick={dialog.opener("correct")}>
              Edit details
            </Button>
          </OnlyFor>
        </div>
        {source.version > 1 && <Versions source={source} shown={version} />}
        {!source.in_force && (
          <Notice title="This record is no longer in force. It is kept as history, and no draft uses it." />
        )}
        <Warnings title="When this file was read" lines={source.warnings} />
        <Loaded query={turns}>
          {(all) => (
            <>
              {marked && !all.some((each) => each.turn_id === marked) && (
                <Notice
                  tone="warning"
                  title="The passage that you followed is not in this version. It was edited or forgotten."
                />
              )}
              <Turns
                source={source}
                turns={all}
                marked={marked}
                onRecord={edits ? setPassage : undefined}
              />
            </>
          )}
        </Loaded>
      </div>
      {passage && (
        <RecordPassage
          source={source}
          turns={passage.turns}
          selection={passage.quote}
          onClose={() => setPassage(null)}
        />
      )}
      {dialog.open === "correct" && <CorrectDialog source={source} onClose={dialog.close} />}
      {dialog.open === "forget" && <ForgetDialog source={source} onClose={dialog.close} />}
    </Screen>
  );
}

function Versions({ source, shown }: { source: Source; shown: number }) {
  const [, navigate] = useLocation();
  const restore = useAction(() => restoreVersion(source.source_id, shown), {
    done: () => navigate(sourcePath(source)),
  });
  const options = (useSourceVersions(source).data ?? []).map(
    ({ version, created_at, turn_count }) =>
      [
        String(version),
        `Version ${version} · ${lengthOf(source, turn_count)} · brought in ${dayOf(created_at)}`,
      ] as const,
  );
  return (
    <>
      <Select
        label="Version"
        options={options}
        value={String(shown)}
        onChange={(version) => navigate(sourcePath(source, { version: Number(version) }))}
      />
      {shown < source.version && (
        <Notice
          tone="warning"
          title={`This is an earlier text. Search and drafts use version ${source.version}.`}
          actions={
            <>
              <LinkButton small href={sourcePath(source)}>
                Read the current one
              </LinkButton>
              <OnlyFor least="editor">
                <Button small busy={restore.isPending} onClick={() => restore.mutate()}>
                  Make this one current
                </Button>
              </OnlyFor>
            </>
          }
        />
      )}
    </>
  );
}
