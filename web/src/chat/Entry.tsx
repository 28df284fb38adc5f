import { ListChecks } from "lucide-react";
import { memo } from "react";
import type { Project } from "../api/queries";
import { sendMessage } from "../api/sessions";
import { useAction } from "../api/useAction";
import { to } from "../shell/paths";
import { Cited } from "../text/Cited";
import { Button, LinkButton } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { Outside } from "../ui/Outside";
import { When } from "../ui/words";
import { Activity, ChildActivity, MemoryActivity, ToolActivity } from "./Activity";
import { DecisionCard, DocumentCard, QuestionCard, ResearchCard } from "./cards";
import { labelled } from "./modes";
import { Prose } from "./Prose";
import { ReasonsCard } from "./ReasonsCard";
import type { Event, EventOf } from "./timeline";

type Props = {
  event: Exclude<Event, { type: "reply" }>;
  project: Project;
  sessionId: string;
  /** The message that began the event's turn. */
  asked?: EventOf<"message">;
};

export const Entry = memo(({ event, project, sessionId, asked }: Props) => {
  switch (event.type) {
    case "message":
      return <Message event={event} />;
    case "text":
      return <Prose text={event.text} />;
    case "turn_failed": {
      const again = asked && !asked.option_id;
      const actions = again && <SendAgain sessionId={sessionId} message={asked} />;
      const [cause, ...rest] = event.error.split("\n\n");
      return (
        <Notice tone="danger" title={cause} actions={actions}>
          {rest.length > 0 && <p className="typed">{rest.join("\n\n")}</p>}
        </Notice>
      );
    }
    case "tool":
      return <ToolActivity event={event} />;
    case "plan":
      return <Activity icon={ListChecks} kind="Plan" text={event.detail} />;
    case "question":
      return <QuestionCard event={event} project={project} />;
    case "memory":
      return <MemoryActivity event={event} />;
    case "child":
      return <ChildActivity event={event} />;
    case "research":
      return <ResearchCard event={event} />;
    case "decision":
      return <DecisionCard event={event} />;
    case "reasons":
      return <ReasonsCard event={event} project={project} />;
    case "artifact":
      return <DocumentCard event={event} project={project} />;
    case "stale": {
      const href = to.decision({ ...project, decision_id: event.decision_id });
      const actions = (
        <LinkButton small href={href}>
          See what rests on it
        </LinkButton>
      );
      return <Notice tone="warning" title={<Cited text={event.text} />} actions={actions} />;
    }
    case "notice":
      return (
        <Notice
          title={<Cited text={event.text} />}
          actions={event.url && <Outside href={event.url}>Open</Outside>}
        />
      );
    case "session":
      return (
        <p className="divider">
          <span>
            Session {event.status === "active" ? "resumed" : event.status}
            {event.at && (
              <>
                {" "}
                · <When at={event.at} />
              </>
            )}
          </span>
        </p>
      );
  }
});

function Message({ event }: { event: EventOf<"message"> }) {
  const { label, text } = event.option_id
    ? { label: "Picked", text: event.text }
    : labelled(event.text);
  return (
    <p className="message">
      <span className="unseen">You: </span>
      {label && <span className="message-label">{label} </span>}
      {text}
    </p>
  );
}

function SendAgain({ sessionId, message }: { sessionId: string; message: EventOf<"message"> }) {
  // A failed turn is sent again once, whichever tab asks and however often.
  const key = `again-${message.turn_id}`;
  const send = useAction(() => sendMessage(sessionId, { text: message.text }, key), {
    repeatable: true,
  });
  return (
    !send.isSuccess && (
      <Button small busy={send.isPending} onClick={() => send.mutate()}>
        Send again
      </Button>
    )
  );
}
