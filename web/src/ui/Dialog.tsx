import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { Button, IconButton } from "./Button";
import { Failure } from "./Notice";

type Props = {
  title: string;
  submit: string;
  onSubmit: () => void;
  onClose: () => void;
  action: { isPending: boolean; error: Error | null };
  danger?: boolean;
  /** Stands at the start of the footer. */
  aside?: ReactNode;
  children: ReactNode;
};

/** A form in a modal dialog. It is open for as long as it is rendered. */
export function Dialog(props: Props) {
  const { title, submit, onSubmit, onClose, action, danger, aside, children } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("input:not([type=radio]), textarea")?.focus();
    // Closing it, rather than only removing it, returns the focus to what opened it.
    return () => element?.close();
  }, []);
  return createPortal(
    <dialog
      ref={dialog}
      aria-labelledby={heading}
      onCancel={(e) => e.target === dialog.current && onClose()}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          if (!action.isPending) onSubmit();
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) {
            event.currentTarget.requestSubmit();
          }
        }}
      >
        <header>
          <h2 id={heading}>{title}</h2>
          <IconButton icon={X} label="Close" onClick={onClose} />
        </header>
        <div className="stack">
          {children}
          <Failure error={action.error} />
        </div>
        <footer>
          {aside && <div className="grow">{aside}</div>}
          <Button kind="quiet" onClick={onClose}>
            Cancel
          </Button>
          <Button
            type="submit"
            kind={danger ? "danger" : "primary"}
            busy={action.isPending}
            // A first click may bring up a further question, which a double click must not answer.
            onClick={(event) => event.detail > 1 && event.preventDefault()}
          >
            {submit}
          </Button>
        </footer>
      </form>
    </dialog>,
    document.body,
  );
}
