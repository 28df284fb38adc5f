/** Retracting or undoing a decision, and taking either back. */
import { RotateCcw, Undo2 } from "lucide-react";
import { api, read } from "../api/client";
import { type Decision, ofDecision } from "../api/queries";
import { useAction } from "../api/useAction";
import { Button, firstClick } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { TextArea } from "../ui/fields";
import { useDialog } from "../ui/useDialog";
import { useSubmit } from "../ui/useSubmit";
import { readImpact } from "./ImpactMap";
import { WillGoStale } from "./WillGoStale";

const take = (step: "retract" | "undo" | "restore", { decision_id }: Decision, reasoning = "") =>
  read(
    api.POST(`/api/decisions/{decision_id}/${step}`, {
      ...ofDecision(decision_id),
      body: { reasoning },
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

type DialogProps = { decision: Decision; step: "retract" | "undo"; onClose: () => void };

export function ReversalDialog({ decision, step, onClose }: DialogProps) {
  const form = useSubmit(
    `${step}.${decision.decision_id}`,
    { reasoning: "" },
    async ({ reasoning }) => {
      await (step === "undo" ? undo(decision, reasoning) : take(step, decision, reasoning));
    },
    onClose,
  );
  const name = `${step === "undo" ? "Undo" : "Retract"} ${decision.ref}`;
  const back = step === "undo" ? decision.replaces.map((each) => each.ref).join(" and ") : "";
  return (
    <Dialog title={`${name}?`} submit={name} {...form.dialog}>
      <p>It leaves force, with {back || "nothing"} in its place. You can put it back later.</p>
      <TextArea label="Why?" optional {...form.field("reasoning")} />
      <WillGoStale decision={decision} />
    </Dialog>
  );
}

/** One click, unless a document rests on the decision. */
export function UndoButton({ decision }: { decision: Decision }) {
  const dialog = useDialog<"undo">();
  const press = useAction(async () => {
    const { items } = await readImpact(decision.decision_id);
    await (items.length > 0 ? dialog.opener("undo")() : undo(decision));
  });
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
      {dialog.open && <ReversalDialog decision={decision} step="undo" onClose={dialog.close} />}
    </>
  );
}

export function RestoreButton({ decision, small }: { decision: Decision; small?: boolean }) {
  const restore = useAction(() => take("restore", decision));
  return (
    ["retracted", "undone"].includes(decision.status) && (
      <Button
        small={small}
        kind={small ? "quiet" : "plain"}
        icon={RotateCcw}
        busy={restore.isPending}
        onClick={firstClick(restore.mutate)}
      >
        Put back in force
      </Button>
    )
  );
}
