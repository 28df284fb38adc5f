import { CalendarClock } from "lucide-react";
import { Fragment } from "react";
import { useDecisions } from "../api/decisionCopy";
import type { Decision } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { Cited } from "../text/Cited";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { TextArea, TextField } from "../ui/fields";
import { Notice } from "../ui/Notice";
import { useDialog } from "../ui/useDialog";
import { useSubmit } from "../ui/useSubmit";
import { dayOf, humanised } from "../ui/words";
import { Adder, Chip, ScopePicker, TagPicker } from "./filing";
import { summaryOf } from "./labels";
import { amend, useComparison } from "./queries";

export function Properties({ decision }: { decision: Decision }) {
  const { revisit_on, outcome, status } = decision;
  const dialog = useDialog<"revisit">();
  const mayEdit = useCan("editor");
  const named = useComparison(decision.decision_id)?.tags;
  if (!mayEdit) return <ReadOnly decision={decision} />;
  return (
    <>
      <dl className="properties">
        <dt>Scope</dt>
        <dd>
          <ScopePicker decision={decision} />
        </dd>
        <dt>Tags</dt>
        <dd>
          <TagPicker decision={decision} named={named} />
        </dd>
        <dt>Rests on</dt>
        <dd>
          <Grounds decision={decision} />
        </dd>
        {["active", "retracted"].includes(status) && (
          <>
            <dt>Revisit</dt>
            <dd>
              <button type="button" className="inline" onClick={dialog.opener("revisit")}>
                {revisit_on ? dayOf(revisit_on) : <span className="muted">Set a day</span>}
              </button>
            </dd>
          </>
        )}
        <dt>Outcome</dt>
        <dd>
          <button type="button" className="inline typed" onClick={dialog.opener("revisit")}>
            {outcome ?? <span className="muted">Note how it turned out</span>}
          </button>
        </dd>
      </dl>
      {dialog.open && <RevisitDialog decision={decision} onClose={dialog.close} />}
    </>
  );
}

function ReadOnly({
  decision: { project_id, scope, tags, depends_on, revisit_on, outcome },
}: {
  decision: Decision;
}) {
  const grounds = useDecisions(project_id).data?.filter((x) => depends_on.includes(x.decision_id));
  const facts = {
    Scope: humanised(scope),
    Tags: tags.map((tag) => `#${tag}`).join(" "),
    "Rests on": grounds?.map((each) => each.ref).join(", "),
    Revisit: revisit_on && dayOf(revisit_on),
    Outcome: outcome,
  };
  return (
    <dl className="properties">
      {Object.entries(facts).map(
        ([name, text]) =>
          text && (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>
                <span className="inline typed">
                  <Cited text={text} />
                </span>
              </dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}

export function RevisitNotice({ decision }: { decision: Decision }) {
  const dialog = useDialog<"revisit">();
  const mayEdit = useCan("editor");
  const deferred = decision.status === "retracted";
  return (
    decision.revisit_due &&
    decision.revisit_on && (
      <Notice
        tone="warning"
        icon={CalendarClock}
        title={`${deferred ? "Deferred until" : "To revisit on"} ${dayOf(decision.revisit_on)}`}
        actions={
          mayEdit && (
            <Button small onClick={dialog.opener("revisit")}>
              Note the outcome, or pick a new day
            </Button>
          )
        }
      >
        <p>{deferred ? "Is it time to put it back in force?" : "How did it turn out?"}</p>
        {dialog.open && <RevisitDialog decision={decision} onClose={dialog.close} />}
      </Notice>
    )
  );
}

function RevisitDialog({ decision, onClose }: { decision: Decision; onClose: () => void }) {
  const saved = { outcome: decision.outcome ?? "", day: decision.revisit_on ?? "" };
  const form = useSubmit(
    `revisit.${decision.decision_id}`,
    { ...saved, version: decision.version },
    ({ outcome, day, version }) =>
      amend(decision, { version, outcome, revisit_on: day || null }).catch((error) => {
        // The PM has been told of the other edit, so saving again is their choice.
        form.set({ outcome, day, version: decision.version });
        throw error;
      }),
    onClose,
  );
  return (
    <Dialog title={`Revisit ${decision.ref}`} submit="Save" {...form.dialog}>
      <TextArea label="How did it turn out?" optional {...form.field("outcome")} />
      <TextField
        label="Come back to it on"
        type="date"
        optional
        hint="From that day it waits on the project's screen, until you note an outcome."
        {...form.field("day")}
      />
    </Dialog>
  );
}

function Grounds({ decision }: { decision: Decision }) {
  const { depends_on, status, ref } = decision;
  const every = useDecisions(decision.project_id).data ?? [];
  const others = every.filter(
    (each) =>
      each.status === "active" && each.ref !== ref && !depends_on.includes(each.decision_id),
  );
  const add = useAction(async (typed: string) => {
    const wanted = `D-${/^d?[- ]?(\d+)$/i.exec(typed)?.[1]}`;
    const found = every.find((each) => each.ref === wanted);
    if (!found) throw new Error(`This project has no decision “${typed}”. Pick one from the list.`);
    await amend(decision, { depends_on: [...depends_on, found.decision_id] });
  });
  const remove = useAction(async (id: string) => {
    const now = await amend(decision, { depends_on: depends_on.filter((each) => each !== id) });
    if (now.depends_on.includes(id)) {
      throw new Error("The reason names that decision. Reword the reason to remove the link.");
    }
  });
  return (
    <>
      {every
        .filter((each) => depends_on.includes(each.decision_id))
        .map((each) => (
          <Chip
            key={each.ref}
            remove={`Remove the link to ${each.ref}`}
            onRemove={status === "active" ? () => remove.mutate(each.decision_id) : undefined}
          >
            <Cited text={each.ref} /> <span>{summaryOf(each)}</span>
          </Chip>
        ))}
      {status === "active" ? (
        <Adder
          label={`Link ${ref} to a decision`}
          placeholder="Link a decision"
          options={others.map((each) => [each.ref, each.summary])}
          onAdd={add.mutateAsync}
        />
      ) : (
        depends_on.length === 0 && <span className="inline muted">Nothing</span>
      )}
    </>
  );
}
