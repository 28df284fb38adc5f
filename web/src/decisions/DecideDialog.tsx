import { useState } from "react";
import { useLocation } from "wouter";
import type { Decision, Project } from "../api/queries";
import { recordDecision, tagged } from "../api/work";
import { useOther } from "../reviews/people";
import { to } from "../shell/paths";
import { useSuccessor } from "../text/Cited";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Segments, Select, TextArea, TextField } from "../ui/fields";
import { Labelled } from "../ui/Labelled";
import { Notice } from "../ui/Notice";
import { useSubmit } from "../ui/useSubmit";
import { isoDay, linesOf } from "../ui/words";
import { tagsIn, useScopes } from "./filing";
import { isExclusion, statusOf, summaryOf } from "./labels";
import { useLastStep, useSeenVersion } from "./queries";
import { WillGoStale } from "./WillGoStale";

const KINDS = [
  ["decision", "Decision"],
  ["constraint", "Constraint"],
] as const;

/** Noon of that day where the PM is. Today means now, since its noon may be yet to come. */
const momentOf = (day: string) =>
  day && day !== isoDay(new Date()) ? new Date(`${day}T12:00`).toISOString() : null;

type Props = {
  project: Project;
  replaces?: Decision;
  /** Do not open the new decision. */
  stay?: boolean;
  onClose: () => void;
};

export function DecideDialog({ project, replaces: opened, stay, onClose }: Props) {
  // If another member ends that decision first, the text can go to what holds now, or stand alone.
  const [movedOn, setMovedOn] = useState<{ to?: Decision }>();
  const replaces = movedOn ? movedOn.to : opened;
  const atSeenVersion = useSeenVersion(replaces);
  const [, navigate] = useLocation();
  const form = useSubmit(
    `decide.${opened?.decision_id ?? project.project_id}`,
    {
      summary: "",
      reasoning: "",
      kind: replaces?.kind ?? "decision",
      scope: replaces && !isExclusion(replaces) ? replaces.scope : "general",
      tags: replaces?.tags.join(" ") ?? "",
      rejected: "",
      day: "",
      by: "",
    },
    ({ summary, rejected, tags, day, by, ...typed }, key) =>
      atSeenVersion((supersedes_version) =>
        recordDecision(
          project,
          {
            ...typed,
            summary: tagged(summary).text,
            tags: [...tagsIn(tags), ...tagged(summary).tags],
            rejected_options: linesOf(rejected),
            decided_at: momentOf(day),
            decided_by: by.trim() || null,
            supersedes: replaces?.decision_id,
            supersedes_version,
          },
          key,
        ),
      ),
    onClose,
    (decision) => stay || navigate(to.decision(decision)),
  );
  return (
    <Dialog
      title={replaces ? `Change ${replaces.ref}` : "Record a decision"}
      submit={replaces ? `Replace ${replaces.ref}` : "Record"}
      {...form.dialog}
    >
      {opened && opened.status !== "active" && !movedOn && !form.dialog.action.isPending && (
        <Ended
          decision={opened}
          onGoOn={(to) => {
            form.dialog.action.reset();
            setMovedOn({ to });
          }}
        />
      )}
      {replaces ? (
        <Labelled label="Now" muted>
          {summaryOf(replaces)}
        </Labelled>
      ) : (
        <Segments label="Kind" options={KINDS} {...form.field("kind")} />
      )}
      <TextArea
        label={replaces ? "What holds instead?" : "What was decided?"}
        required
        rows={2}
        {...form.field("summary")}
      />
      <TextArea
        label="Why?"
        optional
        placeholder="Naming a decision, such as D-1, links this one to it"
        {...form.field("reasoning")}
      />
      <TextArea
        label="Options turned down"
        optional
        placeholder="One on each line"
        {...form.field("rejected")}
      />
      <div className="pair">
        <Select label="Scope" options={useScopes(project.project_id)} {...form.field("scope")} />
        <TextField label="Tags" optional placeholder="billing emails" {...form.field("tags")} />
      </div>
      <div className="pair">
        <TextField label="Decided by" optional placeholder="A name" {...form.field("by")} />
        <TextField
          label="Decided on"
          type="date"
          min={replaces && isoDay(new Date(replaces.decided_at))}
          max={isoDay(new Date())}
          hint="Today, if left empty."
          {...form.field("day")}
        />
      </div>
      {replaces && <WillGoStale decision={replaces} />}
    </Dialog>
  );
}

function Ended({ decision, onGoOn }: { decision: Decision; onGoOn: (to?: Decision) => void }) {
  const now = useSuccessor(decision.ref);
  const last = useLastStep(decision, "replaced", "retracted", "undone");
  const by = useOther()(last?.by, last?.by_name);
  return (
    <Notice
      tone="warning"
      role="alert"
      title={`${decision.ref} was ${statusOf(decision).toLowerCase()}${by ? ` by ${by}` : ""} while you were typing`}
      actions={
        <>
          {now && (
            <Button small onClick={() => onGoOn(now)}>
              Change {now.ref} instead
            </Button>
          )}
          <Button small onClick={() => onGoOn()}>
            Make mine a new decision
          </Button>
        </>
      }
    >
      {now && (
        <p className="quoted typed">
          {now.ref} {summaryOf(now)}
        </p>
      )}
      <p>Your text is safe below.</p>
    </Notice>
  );
}
