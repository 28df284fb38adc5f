import { Trash2 } from "lucide-react";
import { useAction } from "../api/useAction";
import { Button, IconButton } from "../ui/Button";
import { Failure } from "../ui/Notice";

type Props = {
  label: string;
  placeholder: string;
  submit: string;
  /** The name of the draft that holds `value`. */
  draft: string;
  value: string;
  onChange: (value: string) => void;
  send: (text: string, key: string) => Promise<unknown>;
  /** Once it is sent, or thrown away. */
  onDone: () => void;
  /** It was opened by a button, and so takes the focus and can be closed. */
  opened?: boolean;
};

export function CommentBox(props: Props) {
  const { label, placeholder, submit, draft, value, onChange, onDone, opened } = props;
  const send = useAction(props.send, { showsError: true, draft, done: onDone });
  const isBlank = !value.trim();
  return (
    <form
      className="comment"
      onSubmit={(event) => {
        event.preventDefault();
        if (!isBlank && !send.isPending) send.mutate(value);
      }}
    >
      <textarea
        // biome-ignore lint/a11y/noAutofocus: the PM has just asked for this box
        autoFocus={opened && !value}
        rows={1}
        aria-label={label}
        {...{ placeholder, value }}
        readOnly={send.isPending}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={({ key, metaKey, ctrlKey, currentTarget }) => {
          if (key === "Enter" && (metaKey || ctrlKey)) currentTarget.form?.requestSubmit();
        }}
      />
      {(opened || !isBlank) && (
        <Button small type="submit" disabled={isBlank} busy={send.isPending}>
          {submit}
        </Button>
      )}
      {opened && <IconButton icon={Trash2} label="Remove the comment" onClick={onDone} />}
      <Failure error={send.error} />
    </form>
  );
}
