import { Check } from "lucide-react";
import { Fragment } from "react";
import type { Session } from "../api/queries";
import { sendMessage } from "../api/sessions";
import { useAction } from "../api/useAction";
import { Button } from "../ui/Button";
import { Prose } from "./Prose";
import { TurnContext } from "./TurnContext";
import { type EventOf, isAnswered } from "./timeline";

type Props = { event: EventOf<"reply">; session: Session; picked: Set<string>; byModel: boolean };

/** Where the server's text places the buttons of the next listed item. */
const CONTROLS = "\ufffc";

export function Reply({ event, session, picked, byModel }: Props) {
  const { text } = event.on_page ?? event;
  const options = event.options.filter((_, at) => event.on_page?.options.includes(at) ?? true);
  if (!text && options.length === 0) return null;
  const choices = [...new Set(options.map((option) => option.choice))].map((choice) =>
    options.filter((option) => option.choice === choice),
  );
  const pieces = text.split(CONTROLS);
  const inText = choices.filter(([x]) => x?.listed && !x.asks).slice(0, pieces.length - 1);
  const buttons = (choice?: Option[]) =>
    choice && <Choice key={choice[0]?.option_id} options={choice} {...{ session, picked }} />;
  const below = choices.filter((choice) => !inText.includes(choice));
  return (
    <div className="reply" id={`reply-${event.seq}`}>
      {pieces.map((piece, at) => (
        <Fragment key={at}>
          {piece.trim() && <Prose text={piece} />}
          {buttons(inText[at])}
        </Fragment>
      ))}
      {below.filter(([x]) => x?.asks).map(buttons)}
      {below.filter(([x]) => !x?.asks).map(buttons)}
      {byModel && event.turn_id && (
        <TurnContext session_id={session.session_id} turn_id={event.turn_id} />
      )}
    </div>
  );
}

type Option = EventOf<"reply">["options"][number];
type ChoiceProps = Pick<Props, "session" | "picked"> & { options: Option[] };

function Choice({ options, session, picked }: ChoiceProps) {
  const pick = useAction(
    (option_id: string, key) => sendMessage(session.session_id, { option_id }, key),
    { repeatable: true },
  );
  const closed = session.status !== "active" || options.some((each) => isAnswered(each, picked));
  const small = !options.some((each) => each.asks);
  return (
    <div className={small && options[0]?.listed ? "row options listed" : "row options"}>
      {options.map(({ option_id, label }) => (
        <Button
          key={option_id}
          small={small}
          icon={picked.has(option_id) ? Check : undefined}
          disabled={closed}
          busy={pick.isPending && pick.variables === option_id}
          onClick={() => !pick.isPending && pick.mutate(option_id)}
        >
          {label}
        </Button>
      ))}
    </div>
  );
}
