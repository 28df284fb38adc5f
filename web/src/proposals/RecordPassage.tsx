import { api, once, read } from "../api/client";
import type { Decision } from "../api/queries";
import { Dialog } from "../ui/Dialog";
import { toast } from "../ui/toasts";
import { useSubmit } from "../ui/useSubmit";
import { DecisionFields, dayField, editsOf, type Typed } from "./DecisionFields";

type Turn = { turn_id: string; text: string; speaker?: string | null; timestamp?: string | null };

type Props = {
  source: { source_id: string; title: string };
  /** The turns that the passage lies in, in order. */
  turns: Turn[];
  /** What the PM selected of them; by default, all. */
  selection?: string;
  onClose: () => void;
  onRecorded?: (decision: Decision) => void;
};

const WORD = /[\p{L}\p{N}'’]/u;
const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

/** The selection in whole words. One that also took in names or times means the turns. */
export function quotationOf(turns: Turn[], selection = "") {
  const [text, wanted] = [oneLine(turns.map((turn) => turn.text).join(" ")), oneLine(selection)];
  let start = wanted ? text.indexOf(wanted) : -1;
  if (start < 0) return text;
  let end = start + wanted.length;
  while (WORD.test(text[start] ?? "") && WORD.test(text[start - 1] ?? "")) start--;
  while (WORD.test(text[end - 1] ?? "") && WORD.test(text[end] ?? "")) end++;
  return text.slice(start, end);
}

/** Records a passage of a source as a decision, which keeps it as its quotation. */
export function RecordPassage({ source, turns, selection, onClose, onRecorded }: Props) {
  const { source_id } = source;
  const quote = quotationOf(turns, selection);
  const turn_ids = turns.map((turn) => turn.turn_id);
  const before: Typed = {
    kind: "decision",
    summary: quote,
    reasoning: "",
    rejected: "",
    by: turns[0]?.speaker ?? "",
    day: dayField(turns[0]?.timestamp),
  };
  const form = useSubmit(
    `passage.${turn_ids[0]}.${quote.length}`,
    before,
    (typed, key) =>
      read(
        api.POST("/api/sources/{source_id}/decisions", {
          params: { path: { source_id }, header: once(key) },
          body: { ...editsOf(typed, before), turn_ids, quote },
        }),
      ),
    onClose,
    (decision) => {
      toast(`Recorded as ${decision.ref}.`);
      onRecorded?.(decision);
    },
  );
  return (
    <Dialog title="Record as a decision" submit="Record" {...form.dialog}>
      <p className="quoted muted">
        <span className="clamp">“{quote}”</span>
        <small>{source.title}</small>
      </p>
      <DecisionFields field={form.field} />
    </Dialog>
  );
}
