import { FileText, ListTodo, type LucideIcon, NotebookPen, Scale, Users } from "lucide-react";
import { count, dayOf } from "../ui/words";
import type { Source } from "./queries";

const KINDS: Record<Source["kind"], [name: string, icon: LucideIcon, part: string]> = {
  meeting: ["Meeting", Users, "turn"],
  notes: ["Notes", NotebookPen, "passage"],
  document: ["Document", FileText, "passage"],
  decision_record: ["Decision record", Scale, "passage"],
  backlog: ["Backlog", ListTodo, "passage"],
};
const SPEAKERS_NAMED = 3;

export function KindIcon({ source }: { source: Pick<Source, "kind"> }) {
  const Icon = KINDS[source.kind][1];
  return <Icon />;
}

export const lengthOf = (source: Source, turns = source.turn_count) =>
  count(turns, KINDS[source.kind][2]);

export function factsOf(source: Source): string {
  const { kind, held_on, speakers, version } = source;
  return [
    KINDS[kind][0],
    held_on ? dayOf(held_on) : "No date",
    speakers.length > SPEAKERS_NAMED ? count(speakers.length, "speaker") : speakers.join(", "),
    lengthOf(source),
    version > 1 && `Version ${version}`,
  ]
    .filter(Boolean)
    .join(" · ");
}
