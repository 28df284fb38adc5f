import { api, read, type Schemas } from "../api/client";
import type { Project } from "../api/queries";
import { useAction } from "../api/useAction";
import { MarkdownInput } from "../documents/editing/MarkdownInput";
import { fromMarkdown } from "../text/markdown";
import { Rich } from "../text/Rich";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { Failure, Notice } from "../ui/Notice";
import { useDialog } from "../ui/useDialog";

/** What is in the editor, and the version that it started from. */
export type Unsaved = { content: string; version: number };
type Props = {
  project: Project;
  saved: Schemas["Brief"];
  unsaved: Unsaved;
  onChange: (unsaved: Unsaved | null) => void;
};

export default function BriefEditor({ project: { project_id }, saved, unsaved, onChange }: Props) {
  const dialog = useDialog<"discard">();
  const leave = async () => onChange(null);
  const save = useAction(
    (body: Unsaved) =>
      read(api.PUT("/api/projects/{project_id}/brief", { params: { path: { project_id } }, body })),
    { showsError: true, done: leave },
  );
  const touched = unsaved.content !== saved.content;
  const overtaken = unsaved.version !== saved.version && touched && !save.isPending;
  const goOn = () => {
    save.reset();
    onChange({ ...unsaved, version: saved.version });
  };
  return (
    <div className="stack">
      <div className="row">
        <p className="muted grow">
          Nothing is used until you save. Your text is kept in this browser.
        </p>
        <Button kind="quiet" onClick={touched ? dialog.opener("discard") : leave}>
          Cancel
        </Button>
        <Button
          kind="primary"
          disabled={overtaken}
          busy={save.isPending}
          onClick={touched ? () => save.mutate(unsaved) : leave}
        >
          Save
        </Button>
      </div>
      {overtaken ? (
        <Notice
          tone="warning"
          role="alert"
          title={`Version ${saved.version} was saved while you were editing`}
          actions={
            <Button small onClick={goOn}>
              Go on with mine
            </Button>
          }
        >
          <p>Your text is safe below. Copy into it what you want of this:</p>
          <Rich nodes={fromMarkdown(saved.content)} />
        </Notice>
      ) : (
        <Failure error={save.error} />
      )}
      <MarkdownInput
        key={unsaved.version}
        initial={unsaved.content}
        onChange={(content) => onChange({ ...unsaved, content })}
      />
      {dialog.open && (
        <Confirm
          title="Discard your changes?"
          submit="Discard"
          danger
          perform={leave}
          onClose={dialog.close}
        >
          <p>The brief stays as it was.</p>
        </Confirm>
      )}
    </div>
  );
}
