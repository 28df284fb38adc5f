import type { Schemas } from "../api/client";
import type { useForm } from "../ui/drafts";
import { Segments, TextArea, TextField } from "../ui/fields";
import { isoDay, linesOf } from "../ui/words";

const KINDS = [
  ["decision", "Decision"],
  ["constraint", "Constraint"],
] as const;

export type Typed = {
  kind: "decision" | "constraint";
  summary: string;
  reasoning: string;
  rejected: string;
  by: string;
  day: string;
};

export const dayField = (at?: string | null) => (at ? isoDay(new Date(at)) : "");

/** Only what the PM changed, so that the rest goes on following its source. */
export function editsOf(typed: Typed, before: Typed): Schemas["Edits"] {
  const changed = (name: keyof Typed) => typed[name] !== before[name];
  return {
    ...(changed("kind") && { kind: typed.kind }),
    ...(changed("summary") && { summary: typed.summary }),
    ...(changed("reasoning") && { reasoning: typed.reasoning }),
    ...(changed("rejected") && { rejected_options: linesOf(typed.rejected) }),
    ...(changed("by") && { decided_by: typed.by.trim() || null }),
    ...(changed("day") && { decided_at: typed.day || null }),
  };
}

type Props = { field: ReturnType<typeof useForm<Typed>>["field"] };

export function DecisionFields({ field }: Props) {
  return (
    <>
      <TextArea label="What was decided?" required rows={2} autoFocus {...field("summary")} />
      <TextArea label="Why?" optional rows={2} {...field("reasoning")} />
      <TextArea
        label="Options turned down"
        optional
        rows={2}
        placeholder="One on each line"
        {...field("rejected")}
      />
      <div className="pair">
        <TextField label="Decided by" optional placeholder="A name" {...field("by")} />
        <TextField
          label="Decided on"
          type="date"
          max={isoDay(new Date())}
          hint="Today, if left empty."
          {...field("day")}
        />
      </div>
      <Segments label="Kind" options={KINDS} {...field("kind")} />
    </>
  );
}
