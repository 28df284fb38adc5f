import { CircleHelp, MessagesSquare, X } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { useDecisions } from "../api/decisionCopy";
import { type Project, type Session, useAbout } from "../api/queries";
import { Button, IconButton, Spinner } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Loaded } from "../ui/Loaded";
import { Failure } from "../ui/Notice";
import { count } from "../ui/words";
import { Entry } from "./Entry";
import { Reply } from "./Reply";
import {
  type Event,
  isAnswering,
  isFreeText,
  isFromPm,
  messagesByTurn,
  passedOver,
  pickedIn,
  timeline,
} from "./timeline";
import { useEvents } from "./useEvents";

const NONE: Event[] = [];

type Props = { session: Session; project: Project; children: ReactNode };

export function Conversation({ session, project, children }: Props) {
  const { log, readBack } = useEvents(session.session_id);
  const events = log.data?.events ?? NONE;
  const shown = useMemo(() => timeline(events), [events]);
  const picked = useMemo(() => pickedIn(events), [events]);
  const scroller = useScroller(events);
  const answering = isAnswering(events);
  const hasModel = !!useAbout().data?.model;
  const asked = useMemo(() => messagesByTurn(events), [events]);
  const waiting = useMemo(() => passedOver(events, picked), [events, picked]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div className="scroll" tabIndex={0} {...scroller}>
      <div className="conversation">
        <Loaded query={log}>
          {({ earlier }) => (
            <>
              {earlier && (
                <Button small busy={readBack.isPending} onClick={() => readBack.mutate(earlier)}>
                  Show earlier messages
                </Button>
              )}
              <Failure error={readBack.error} />
              {shown.length === 0 && <Opening session={session} />}
              <div role="log" aria-label="Conversation" aria-busy={answering}>
                {shown.map((event) =>
                  event.type === "reply" ? (
                    <Reply
                      key={event.seq}
                      {...{ event, session, picked }}
                      byModel={hasModel && isFreeText(asked.get(event.turn_id))}
                    />
                  ) : (
                    <Entry
                      key={event.seq}
                      event={event}
                      project={project}
                      sessionId={session.session_id}
                      asked={asked.get(event.turn_id)}
                    />
                  ),
                )}
              </div>
              {answering && (
                <p className="activity">
                  <Spinner /> Working…
                </p>
              )}
              {children}
              {waiting && !answering && session.status === "active" && (
                <Reminder key={waiting.seq} seq={waiting.seq} />
              )}
            </>
          )}
        </Loaded>
      </div>
    </div>
  );
}

/** One quiet line that leads back to a question. */
function Reminder({ seq }: { seq: number }) {
  const [dismissed, setDismissed] = useState(false);
  function show() {
    const reply = document.getElementById(`reply-${seq}`);
    reply?.scrollIntoView({ block: "center" });
    reply?.querySelector<HTMLElement>(".options button")?.focus({ preventScroll: true });
  }
  return (
    !dismissed && (
      <p className="activity reminder">
        <CircleHelp /> An earlier question is unanswered.
        <Button small kind="quiet" onClick={show}>
          Show it
        </Button>
        <IconButton icon={X} label="Leave it" onClick={() => setDismissed(true)} />
      </p>
    )
  );
}

function Opening({ session: { project, project_id } }: { session: Session }) {
  const known = useDecisions(project_id).data?.filter((x) => x.status === "active").length ?? 0;
  return (
    <Empty icon={MessagesSquare} title="What are you working on?">
      {known > 0
        ? `This session starts from the ${count(known, "decision")} in force in ${project}.`
        : "Record each decision with its reason. Documents are drafted from them, and months later you can ask why."}
    </Empty>
  );
}

/** Follows the end while the PM is there, and holds its place when history is added above. */
function useScroller(events: Event[]) {
  const ref = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const last = useRef({ top: 0, height: 0, first: 0, sent: 0 });

  useEffect(() => {
    const box = ref.current;
    if (!box?.firstElementChild) return;
    const observer = new ResizeObserver(() => {
      if (following.current) box.scrollTop = box.scrollHeight;
      last.current.height = box.scrollHeight;
    });
    observer.observe(box);
    observer.observe(box.firstElementChild);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const box = ref.current;
    const first = events[0]?.seq ?? 0;
    const sent = events.findLast(isFromPm)?.seq ?? 0;
    if (box && first < last.current.first) box.scrollTop += box.scrollHeight - last.current.height;
    if (sent > last.current.sent) following.current = true;
    last.current = { ...last.current, first, sent };
  }, [events]);

  function onScroll() {
    if (!ref.current) return;
    const { scrollTop, scrollHeight, clientHeight } = ref.current;
    // Only a move upward lets go: the end may have grown since this scroll was made.
    if (scrollHeight - scrollTop - clientHeight < 40) following.current = true;
    else if (scrollTop < last.current.top) following.current = false;
    last.current.top = scrollTop;
  }
  return { ref, onScroll };
}
