import { useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { useLocation } from "wouter";
import { api, read } from "../api/client";
import { type Decision, ofDecision, type Project } from "../api/queries";
import { inSession, workingSession } from "../api/sessions";
import { useAction } from "../api/useAction";
import { to } from "../shell/paths";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { Dialog } from "../ui/Dialog";
import { Segments, TextArea } from "../ui/fields";
import { Warnings } from "../ui/Notice";
import { useDialog } from "../ui/useDialog";
import { useSubmit } from "../ui/useSubmit";
import { impactOf, readImpact } from "./ImpactMap";
import { justRecorded } from "./Resembling";

const KINDS = [
  ["decision", "Decision"],
  ["constraint", "Constraint"],
] as const;

type Props = { decision: Decision; onClose: () => void };

function WillGoStale({ decision }: { decision: Decision }) {
  const resting = useQuery(impactOf(decision.decision_id)).data?.items ?? [];
  const lines = resting.map(({ title, publications }) => {
    const keys = publications.flatMap((each) =>
      each.external_id ? [each.kind === "page" ? "its Confluence page" : each.external_id] : [],
    );
    return keys.length ? `${title}, and ${keys.join(", ")}` : title;
  });
  return <Warnings title={`These rest on ${decision.ref} and will need a look`} lines={lines} />;
}

type DecideProps = { project: Project; replaces?: Decision; onClose: () => void };

export function DecideDialog({ project, replaces, onClose }: DecideProps) {
  const [, navigate] = useLocation();
  const form = useSubmit(
    `decide.${replaces?.decision_id ?? project.project_id}`,
    { summary: "", reasoning: "", kind: replaces?.kind ?? "decision" },
    async (typed, key) => {
      const params = inSession(await workingSession(project.name, "Decisions", key), key);
      const body = { ...typed, supersedes: replaces?.decision_id };
      return read(api.POST("/api/sessions/{session_id}/decisions", { params, body }));
    },
    onClose,
    (decision) =>
      navigate(to.decision(decision), { state: replaces ? null : justRecorded(decision) }),
  );
  return (
    <Dialog
      title={replaces ? `Change ${replaces.ref}` : "Record a decision"}
      submit={replaces ? `Replace ${replaces.ref}` : "Record"}
      {...form.dialog}
    >
      {replaces ? (
        <p className="muted typed">Now: {replaces.summary}</p>
      ) : (
        <Segments label="Kind" options={KINDS} {...form.field("kind")} />
      )}
      <TextArea
        label={replaces ? "What holds instead?" : "What was decided?"}
        required
        rows={2}
        {...form.field("summary")}
      />
      <TextArea label="Why?" optional {...form.field("reasoning")} />
      {replaces && <WillGoStale decision={replaces} />}
    </Dialog>
  );
}

export function AmendDialog({
  decision: { decision_id, ref, summary, reasoning },
  onClose,
}: Props) {
  const form = useSubmit(
    `amend.${decision_id}`,
    { summary, reasoning: reasoning ?? "" },
    (body) =>
      read(api.POST("/api/decisions/{decision_id}/amend", { ...ofDecision(decision_id), body })),
    onClose,
  );
  return (
    <Dialog title={`Reword ${ref}`} submit="Save" {...form.dialog}>
      <TextArea
        label="Wording"
        required
        rows={2}
        hint="The decision stays the same, so no document goes stale."
        {...form.field("summary")}
      />
      <TextArea label="Why?" optional {...form.field("reasoning")} />
    </Dialog>
  );
}

type UndoProps = { decision: Decision; label: string; small?: boolean };

/** An undone decision cannot be put back, so this asks first if anything rests on it. */
export function UndoButton({ decision, label, small }: UndoProps) {
  const { decision_id, ref, status } = decision;
  const dialog = useDialog<"confirm">();
  const undo = () =>
    read(api.POST("/api/decisions/{decision_id}/undo", { ...ofDecision(decision_id), body: {} }));
  const press = useAction(async () => {
    const isRestedOn = status === "active" && (await readImpact(decision_id)).items.length > 0;
    await (isRestedOn ? dialog.opener("confirm") : undo)();
  });
  return (
    <>
      <Button
        small={small}
        kind="quiet"
        icon={Undo2}
        busy={press.isPending}
        onClick={() => press.mutate()}
      >
        {label}
      </Button>
      {dialog.open && (
        <Confirm
          title={`Undo ${ref}?`}
          submit={`Undo ${ref}`}
          perform={undo}
          onClose={dialog.close}
        >
          <p>It leaves force for good, and anything that it replaced comes back.</p>
          <WillGoStale decision={decision} />
        </Confirm>
      )}
    </>
  );
}

export function RetractDialog({ decision, onClose }: Props) {
  const retract = () =>
    read(
      api.POST("/api/decisions/{decision_id}/retract", {
        ...ofDecision(decision.decision_id),
        body: {},
      }),
    );
  return (
    <Confirm
      title={`Retract ${decision.ref}?`}
      submit="Retract"
      perform={retract}
      onClose={onClose}
    >
      <p>It leaves force with nothing in its place. You can put it back later.</p>
      <WillGoStale decision={decision} />
    </Confirm>
  );
}
