/** Retracting, deferring or undoing a decision, and taking any of those back. */

import { RotateCcw, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { api, read, type Schemas } from "../api/client";
import { type Decision, ofDecision } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { useSuccessor } from "../text/Cited";
import { Button, firstClick } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { TextArea, TextField } from "../ui/fields";
import { useDialog } from "../ui/useDialog";
import { useSubmit } from "../ui/useSubmit";
import { isoDay } from "../ui/words";
import { summaryOf } from "./labels";
import { readImpact, useSeenVersion } from "./queries";
import { WillGoStale } from "./WillGoStale";

type Step = "retract" | "undo" | "restore";

export const take = (
  step: Step,
  { decision_id }: Decision,
  reasoning = "",
  more?: Partial<Schemas["Retraction"]>,
) =>
  read(
    api.POST(`/api/decisions/{decision_id}/${step}`, {
      ...ofDecision(decision_id),
      body: { reasoning, ...more },
    }),
  );

async function undo(decision: Decision, reasoning?: string) {
  // Once a decision has been retracted, the server takes an undo to be about that.
  if ((await take("undo", decision, reasoning)).status === "active") {
    throw new Error(
      `${decision.ref} was retracted and put back, so it cannot be undone. Retract it.`,
    );
  }
}

type ReasonProps = {
  draft: string;
  title: string;
  submit: string;
  take: (reasoning: string) => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
};

/** Asks for the reason of one step, which may be left out. */
export function ReasonDialog({ draft, title, submit, take, onClose, children }: ReasonProps) {
  const form = useSubmit(draft, { reasoning: "" }, (typed) => take(typed.reasoning), onClose);
  return (
    <Dialog {...{ title, submit }} {...form.dialog}>
      {children}
      <TextArea label="Why?" optional {...form.field("reasoning")} />
    </Dialog>
  );
}

type DialogProps = { decision: Decision; onClose: () => void };

export function RetractDialog({ decision, defer, onClose }: DialogProps & { defer?: boolean }) {
  const atSeenVersion = useSeenVersion(decision);
  const form = useSubmit(
    `retract.${decision.decision_id}`,
    { reasoning: "", day: "" },
    ({ reasoning, day }) =>
      atSeenVersion((version) =>
        take("retract", decision, reasoning, { revisit_on: day || null, version }),
      ),
    onClose,
  );
  const name = `${defer || form.values.day ? "Defer" : "Retract"} ${decision.ref}`;
  return (
    <Dialog title={`${name}?`} submit={name} {...form.dialog}>
      <p className="muted typed">{summaryOf(decision)}</p>
      <p>It leaves force, with nothing in its place. You can put it back later.</p>
      <TextArea label="Why?" optional {...form.field("reasoning")} />
      <TextField
        label="Come back to it on"
        type="date"
        required={defer}
        optional={!defer}
        min={isoDay(new Date())}
        {...form.field("day")}
      />
      <WillGoStale decision={decision} />
    </Dialog>
  );
}

export function UndoDialog({ decision, onClose }: DialogProps) {
  const back = decision.replaces.map((each) => each.ref).join(" and ");
  return (
    <ReasonDialog
      draft={`undo.${decision.decision_id}`}
      title={`Undo ${decision.ref}?`}
      submit={`Undo ${decision.ref}`}
      take={(reasoning) => undo(decision, reasoning)}
      onClose={onClose}
    >
      <p>It leaves force, with {back || "nothing"} in its place. You can put it back later.</p>
      <WillGoStale decision={decision} />
    </ReasonDialog>
  );
}

/** One click, unless a document rests on the decision. */
export function UndoButton({ decision }: { decision: Decision }) {
  const dialog = useDialog<"undo">();
  const press = useAction(async () => {
    const { items } = await readImpact(decision.decision_id);
    await (items.length > 0 ? dialog.opener("undo")() : undo(decision));
  });
  if (!useCan("editor")) return null;
  return (
    <>
      <Button
        small
        kind="quiet"
        icon={Undo2}
        busy={press.isPending}
        onClick={firstClick(press.mutate)}
      >
        Undo
      </Button>
      {dialog.open && <UndoDialog decision={decision} onClose={dialog.close} />}
    </>
  );
}

/** On a card it is one click. Elsewhere it asks for the reason. */
export function RestoreButton({ decision, small }: { decision: Decision; small?: boolean }) {
  const { status, ref } = decision;
  const dialog = useDialog<"restore">();
  const restore = useAction(() => take("restore", decision));
  const isReplaced = !!useSuccessor(ref) && status === "superseded";
  if (!useCan("editor") || status === "active" || status === "erased" || isReplaced) return null;
  return (
    <>
      <Button
        small={small}
        kind={small ? "quiet" : "plain"}
        icon={RotateCcw}
        busy={restore.isPending}
        onClick={firstClick(small ? restore.mutate : dialog.opener("restore"))}
      >
        Put back in force
      </Button>
      {dialog.open && (
        <ReasonDialog
          draft={`restore.${decision.decision_id}`}
          title={`Put ${ref} back in force?`}
          submit={`Put ${ref} back`}
          take={(reasoning) => take("restore", decision, reasoning)}
          onClose={dialog.close}
        >
          <p className="typed">{decision.summary}</p>
        </ReasonDialog>
      )}
    </>
  );
}
