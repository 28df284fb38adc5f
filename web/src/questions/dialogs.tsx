import type { Schemas } from "../api/client";
import { useCan } from "../api/role";
import { askQuestion, type Place, resolveQuestion } from "../api/work";
import { useMyId } from "../reviews/people";
import { Dialog } from "../ui/Dialog";
import { Check, TextArea } from "../ui/fields";
import { useSubmit } from "../ui/useSubmit";

type Props = { place: Place; onClose: () => void };

/** A reviewer may answer, reopen or hand on a question that is assigned to them. */
export const useMaySettle = ({ assigned_to }: Schemas["QuestionState"]) =>
  useCan(assigned_to === useMyId() ? "reviewer" : "editor");

export function AskDialog({ place, onClose }: Props) {
  const form = useSubmit(
    `question.${place.project_id}`,
    { text: "" },
    ({ text }, key) => askQuestion(place, text, key),
    onClose,
  );
  return (
    <Dialog title="Open a question" submit="Open question" {...form.dialog}>
      <TextArea label="What is still open?" required {...form.field("text")} />
    </Dialog>
  );
}

export function ResolveDialog({
  place,
  question,
  onClose,
}: Props & { question: Pick<Schemas["Question"], "question_id" | "ref" | "text"> }) {
  const form = useSubmit(
    `answer.${question.question_id}`,
    { answer: "", decides: false, reasoning: "" },
    ({ answer, decides, reasoning }, key) =>
      resolveQuestion(place, question.question_id, { answer, decides, reasoning }, key),
    onClose,
  );
  const mayDecide = useCan("editor");
  const { decides } = form.values;
  return (
    <Dialog title={`Resolve ${question.ref}`} submit="Resolve" {...form.dialog}>
      <p className="typed">{question.text}</p>
      <TextArea
        label="Answer"
        hint="It is kept with the question."
        optional={!decides}
        required={decides}
        {...form.field("answer")}
      />
      {mayDecide && <Check label="Record the answer as a decision" {...form.field("decides")} />}
      {decides && <TextArea label="Why?" optional {...form.field("reasoning")} />}
    </Dialog>
  );
}
