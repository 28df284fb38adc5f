import { useLocation } from "wouter";
import type { Decision, Project } from "../api/queries";
import { recordDecision, tagged } from "../api/work";
import { to } from "../shell/paths";
import { Dialog } from "../ui/Dialog";
import { Segments, Select, TextArea, TextField } from "../ui/fields";
import { useSubmit } from "../ui/useSubmit";
import { isoDay, linesOf } from "../ui/words";
import { tagsIn, useScopes } from "./filing";
import { isExclusion, summaryOf } from "./labels";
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

export function DecideDialog({ project, replaces, stay, onClose }: Props) {
  const [, navigate] = useLocation();
  const form = useSubmit(
    `decide.${replaces?.decision_id ?? project.project_id}`,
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
        },
        key,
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
      {replaces ? (
        <p className="muted typed">Now: {summaryOf(replaces)}</p>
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
