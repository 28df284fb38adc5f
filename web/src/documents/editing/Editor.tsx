import { applyPatch, structuredPatch } from "diff";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, read } from "../../api/client";
import { type Artifact, ofArtifact, useVersion } from "../../api/queries";
import { useAction } from "../../api/useAction";
import { to } from "../../shell/paths";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { useForm } from "../../ui/drafts";
import { TextField } from "../../ui/fields";
import { Failure, Notice } from "../../ui/Notice";
import { useDialog } from "../../ui/useDialog";
import { VersionDiff } from "../Diff";
import { ownChange } from "../seen";
import { WithToDo } from "../todo/WithToDo";
import { MarkdownInput } from "./MarkdownInput";
import { differs, draftName, type Text, unixLines } from "./unsaved";

export default function Editor({ artifact }: { artifact: Artifact }) {
  const [, navigate] = useLocation();
  const { artifact_id, title, content, version } = artifact;
  // The text that was opened, which a version that arrives meanwhile must not replace.
  const [opened] = useState<Text>({ title, content, version });
  const { values: mine, field, set, clear } = useForm(draftName(artifact), opened);
  const dialog = useDialog<"discard">();

  async function leave() {
    clear();
    navigate(to.document(artifact));
  }
  const save = useAction(
    (body: Text) =>
      read(api.PUT("/api/artifacts/{artifact_id}", { ...ofArtifact(artifact_id), body })).then(
        ownChange,
      ),
    { showsError: true, done: leave },
  );
  const touched = differs(mine, artifact);
  const overtaken = mine.version !== version && touched && !save.isPending;

  return (
    <>
      <div className="toolbar">
        <p className="muted">Editing. Unsaved changes are kept in this browser.</p>
        <div className="row">
          <Button kind="quiet" onClick={touched ? dialog.opener("discard") : leave}>
            Cancel
          </Button>
          <Button
            kind="primary"
            disabled={overtaken}
            busy={save.isPending}
            onClick={touched ? () => save.mutate(mine) : leave}
          >
            Save for review
          </Button>
        </div>
      </div>
      <WithToDo artifact={artifact} editing>
        <div className="stack">
          {overtaken ? (
            <Overtaken
              artifact={artifact}
              mine={mine}
              onSettled={(text) => {
                save.reset();
                set(text);
              }}
            />
          ) : (
            <Failure error={save.error} />
          )}
          <TextField label="Title" {...field("title")} />
          <MarkdownInput
            key={mine.version}
            initial={mine.content}
            onChange={field("content").onChange}
          />
        </div>
      </WithToDo>
      {dialog.open && (
        <Confirm
          title="Discard your changes?"
          submit="Discard"
          danger
          perform={leave}
          onClose={dialog.close}
        >
          <p>The document stays as it is in version {version}.</p>
        </Confirm>
      )}
    </>
  );
}

type OvertakenProps = { artifact: Artifact; mine: Text; onSettled: (text: Text) => void };

/** Another version was saved during the edit. The PM's text stays, whichever way they go on. */
function Overtaken({ artifact, mine, onSettled }: OvertakenProps) {
  const { artifact_id, version } = artifact;
  const base = useVersion(artifact_id, mine.version).data;
  const theirs =
    base &&
    structuredPatch("", "", unixLines(base.content), unixLines(artifact.content), "", "", {
      context: 1,
      timeout: 1000,
    });
  const content = theirs && applyPatch(unixLines(mine.content), theirs);
  const title = mine.title === base?.title ? artifact.title : mine.title;
  return (
    <Notice
      tone="warning"
      role="alert"
      title={`Version ${version} was saved while you were editing`}
      actions={
        <>
          {content && (
            <Button small kind="primary" onClick={() => onSettled({ title, content, version })}>
              Combine both
            </Button>
          )}
          <Button small onClick={() => onSettled({ ...mine, version })}>
            Go on with mine only
          </Button>
        </>
      }
    >
      <p>Your text is safe below, and version {version} stays in the history. It changed this:</p>
      <VersionDiff artifactId={artifact_id} from={mine.version} to={version} />
    </Notice>
  );
}
