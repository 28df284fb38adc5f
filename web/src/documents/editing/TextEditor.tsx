import { type ReactNode, useMemo } from "react";
import { useAction } from "../../api/useAction";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { TextField } from "../../ui/fields";
import { Loading } from "../../ui/Loaded";
import { Failure, Notice } from "../../ui/Notice";
import { useDialog } from "../../ui/useDialog";
import { Diff } from "../Diff";
import { combine } from "./combine";
import { MarkdownInput } from "./MarkdownInput";
import { differs, type Text } from "./unsaved";

type Texts = {
  mine: Text;
  saved: Text;
  /** The version that `mine` started from, once it has been read. */
  base?: Omit<Text, "version">;
  /** Who saved `saved`, if it was another member. */
  savedBy?: string | null;
  onChange: (text: Text) => void;
};
type Props = Texts & {
  submit: string;
  save: (text: Text) => Promise<unknown>;
  onLeave: () => void;
  /** Lays out what is below the toolbar. */
  around: (fields: ReactNode) => ReactNode;
};

/** Edits a document or the brief. If another version is saved meanwhile, neither text is lost. */
export function TextEditor({ submit, save, onLeave, around, ...texts }: Props) {
  const { mine, saved, onChange } = texts;
  const dialog = useDialog<"discard">();
  const saving = useAction(save, { showsError: true, done: onLeave });
  const touched = differs(mine, saved);
  const overtaken = mine.version !== saved.version && touched && !saving.isPending;
  function goOn(text: Text) {
    saving.reset();
    onChange(text);
  }
  return (
    <>
      <div className="toolbar">
        <p className="muted">Editing. Unsaved changes are kept in this browser.</p>
        <div className="row">
          <Button kind="quiet" onClick={touched ? dialog.opener("discard") : onLeave}>
            Cancel
          </Button>
          <Button
            kind="primary"
            disabled={overtaken}
            busy={saving.isPending}
            onClick={touched ? () => saving.mutate(mine) : onLeave}
          >
            {submit}
          </Button>
        </div>
      </div>
      {around(
        <div className="stack">
          {overtaken ? <Overtaken {...texts} onChange={goOn} /> : <Failure error={saving.error} />}
          {mine.title !== undefined && (
            <TextField
              label="Title"
              value={mine.title}
              onChange={(title) => onChange({ ...mine, title })}
            />
          )}
          <MarkdownInput
            key={mine.version}
            initial={mine.content}
            onChange={(content) => onChange({ ...mine, content })}
          />
        </div>,
      )}
      {dialog.open && (
        <Confirm
          title="Discard your changes?"
          submit="Discard"
          danger
          perform={async () => onLeave()}
          onClose={dialog.close}
        >
          <p>What is saved stays as it is.</p>
        </Confirm>
      )}
    </>
  );
}

function Overtaken({ mine, saved, base, savedBy, onChange }: Texts) {
  const { version } = saved;
  const both = useMemo(
    () => base && combine(base.content, mine.content, saved.content),
    [base, mine.content, saved.content],
  );
  const title = mine.title === base?.title ? saved.title : mine.title;
  const saving = savedBy ? `${savedBy} saved version ${version}` : `Version ${version} was saved`;
  return (
    <Notice
      tone="warning"
      role="alert"
      title={`${saving} while you were editing`}
      actions={
        <>
          {both && (
            <Button
              small
              kind="primary"
              onClick={() => onChange({ title, content: both.content, version })}
            >
              Combine both
            </Button>
          )}
          <Button small onClick={() => onChange({ ...mine, version })}>
            Go on with mine only
          </Button>
        </>
      }
    >
      <p>Your text is safe below, and version {version} stays in the history. It changed this:</p>
      {base && base.title !== saved.title && <p>Renamed to “{saved.title}”.</p>}
      {base ? <Diff before={base.content} after={saved.content} /> : <Loading />}
      {both?.overlaps && (
        <p>You both changed the same passage. Combining keeps both wordings, yours first.</p>
      )}
    </Notice>
  );
}
