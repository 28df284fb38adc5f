import type { Session } from "../api/queries";
import { sendMessage } from "../api/sessions";
import { Dialog } from "../ui/Dialog";
import { TextArea } from "../ui/fields";
import { useSubmit } from "../ui/useSubmit";

type Props = { session: Session; onClose: () => void };

export function GoalDialog({ session: { session_id, context }, onClose }: Props) {
  const form = useSubmit(
    `goal.${session_id}`,
    { goal: context.intent ?? "" },
    ({ goal }, key) => sendMessage(session_id, { text: `/goal ${goal}` }, key),
    onClose,
  );
  return (
    <Dialog title="Set the goal" submit="Set goal" {...form.dialog}>
      <TextArea label="What is this session for?" required {...form.field("goal")} />
    </Dialog>
  );
}
