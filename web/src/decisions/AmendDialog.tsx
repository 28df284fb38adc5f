import { api, read, refusal } from "../api/client";
import { type Decision, ofDecision } from "../api/queries";
import { useOther } from "../reviews/people";
import { Dialog } from "../ui/Dialog";
import { TextArea } from "../ui/fields";
import { Labelled } from "../ui/Labelled";
import { Notice } from "../ui/Notice";
import { useSubmit } from "../ui/useSubmit";
import { useLastStep } from "./queries";
import { WillGoStale } from "./WillGoStale";

type Name = "summary" | "reasoning";
/** Only the fields that the PM has typed in, and the version on which they began. */
type Typed = Partial<Record<Name, string>> & { version: number };

export function AmendDialog({ decision, onClose }: { decision: Decision; onClose: () => void }) {
  const { decision_id, ref, version } = decision;
  const saved = (name: Name) => decision[name] ?? "";
  const changed = (typed: Typed, name: Name) =>
    typed[name]?.trim() === saved(name) ? undefined : typed[name];
  const { values, set, dialog } = useSubmit<Typed, void>(
    `amend.${decision_id}`,
    { version },
    async (typed) => {
      const body = {
        version,
        summary: changed(typed, "summary"),
        reasoning: changed(typed, "reasoning"),
      };
      if (body.summary === undefined && body.reasoning === undefined) return;
      await read(
        api.POST("/api/decisions/{decision_id}/amend", { ...ofDecision(decision_id), body }),
      );
    },
    onClose,
  );
  const field = (name: Name) => ({
    value: values[name] ?? saved(name),
    onChange: (text: string) => set({ ...values, [name]: text }),
  });
  const overtaken = values.version !== version;
  const last = useLastStep(decision, "amended");
  const by = useOther()(last?.by, last?.by_name);
  const { isPending, error } = dialog.action;
  return (
    <Dialog
      title={`Reword ${ref}`}
      submit={overtaken && !isPending ? "Save mine" : "Save"}
      {...dialog}
      action={{ isPending, error: refusal(error, "wrong_version") ? null : error }}
    >
      {overtaken && !isPending && (
        <Notice
          tone="warning"
          role="alert"
          title={`${by ? `${by} changed ${ref}` : `${ref} was reworded`} while you were typing`}
        >
          <div className="quoted">
            <p className="typed">{decision.summary}</p>
            {decision.reasoning && <Labelled label="Why">{decision.reasoning}</Labelled>}
          </div>
          <p>Your text is safe below. Saving replaces only the fields that you changed.</p>
        </Notice>
      )}
      <TextArea
        label="Wording"
        required
        rows={2}
        hint="For a better way to say it. If the decision itself is different, use Change."
        {...field("summary")}
      />
      <TextArea label="Why?" optional {...field("reasoning")} />
      {changed(values, "summary") !== undefined && <WillGoStale decision={decision} />}
    </Dialog>
  );
}
