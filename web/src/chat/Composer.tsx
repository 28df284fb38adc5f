import { useIsMutating } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import { type KeyboardEvent, useContext, useEffect, useEffectEvent, useId, useRef } from "react";
import type { Session } from "../api/queries";
import { CurrentRole } from "../api/role";
import { sendMessage } from "../api/sessions";
import { useAction } from "../api/useAction";
import { askQuestion, recordDecision, tagged } from "../api/work";
import { useResemblingQuestion } from "../decisions/Resembling";
import { Button } from "../ui/Button";
import { useDraft, useForm } from "../ui/drafts";
import { Failure } from "../ui/Notice";
import { isReasoned, MODES, messageOf, modesFor, reasonOf, type Typed } from "./modes";
import { useEnding } from "./useEvents";

const BLANK: Typed = { mode: "say", text: "", reason: "" };

/** The server takes a message before it reads it. One that it then refuses is handed back. */
function useRefusal(sessionId: string, handBack: (message: Typed) => void) {
  const [sent, follow] = useDraft<{ turn: string; message: Typed } | null>(
    `sent.${sessionId}`,
    null,
  );
  const ending = useEnding(sessionId, sent?.turn);
  const settle = useEffectEvent(() => {
    if (sent && ending === "refused") handBack(sent.message);
    follow(null);
  });
  useEffect(() => {
    if (ending) settle();
  }, [ending]);
  return follow;
}

export function Composer({ session }: { session: Session }) {
  const { session_id: sessionId } = session;
  const draft = `message.${sessionId}`;
  const { values: typed, set } = useForm(draft, BLANK);
  const edit = (change: Partial<Typed>) => set({ ...typed, ...change });
  const askIfItReplaces = useResemblingQuestion();
  const box = useRef<HTMLTextAreaElement>(null);
  const reason = useRef<HTMLInputElement>(null);
  const modes = modesFor(useContext(CurrentRole));
  const group = useId();
  const follow = useRefusal(sessionId, (message) => typed.text || set(message));
  const send = useAction(
    async (message: Typed, key) => {
      const { mode, text } = message;
      if (mode === "decide" || mode === "constraint") {
        const kind = mode === "decide" ? "decision" : mode;
        const { tags, text: summary } = tagged(text);
        const body = { kind, summary, tags, reasoning: reasonOf(message) } as const;
        askIfItReplaces(await recordDecision(session, body, key));
      } else if (mode === "question") {
        await askQuestion(session, text, key);
      } else {
        const { turn_id } = await sendMessage(sessionId, { text: messageOf(message) }, key);
        follow({ turn: turn_id, message });
      }
      // Only now, so that the text stays until the server has it.
      set(null);
      box.current?.focus();
    },
    { showsError: true, repeatable: true, waitForScreen: false, subject: sessionId, draft },
  );
  // A message that waits out an outage is still on its way when the PM comes back to this screen.
  const sending = useIsMutating({ mutationKey: [sessionId] }) > 0;
  const { mode } = typed;

  function onEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    const now = event.metaKey || event.ctrlKey;
    if (mode === "choose" && !now) return;
    event.preventDefault();
    if (isReasoned(mode) && !now) reason.current?.focus();
    else event.currentTarget.form?.requestSubmit();
  }

  return (
    <form
      className="composer"
      onSubmit={(event) => {
        event.preventDefault();
        if (typed.text.trim() && !sending) send.mutate(typed);
      }}
    >
      <Failure error={send.error} />
      <div className="composer-box">
        <textarea
          ref={box}
          // biome-ignore lint/a11y/noAutofocus: typing is what this screen is for
          autoFocus={matchMedia("(pointer: fine)").matches}
          rows={1}
          aria-label="Message"
          placeholder={MODES[mode].prompt}
          value={typed.text}
          readOnly={sending}
          onChange={(event) => edit({ text: event.target.value })}
          onKeyDown={onEnter}
        />
        {isReasoned(mode) && (
          <label className="composer-reason">
            because
            <input
              ref={reason}
              aria-label="Reason (because)"
              placeholder="the reason, for whoever asks later"
              value={typed.reason}
              readOnly={sending}
              onChange={(event) => edit({ reason: event.target.value })}
            />
          </label>
        )}
        <div className="composer-bar">
          <div className="modes" role="radiogroup" aria-label="What you are writing">
            {modes.map(([key, { name, icon: Icon }]) => (
              <label
                key={key}
                title={name}
                onPointerUp={() => setTimeout(() => box.current?.focus())}
              >
                <input
                  type="radio"
                  name={group}
                  checked={key === mode}
                  disabled={sending}
                  onChange={() => edit({ mode: key })}
                />
                <Icon />
                <span>{name}</span>
              </label>
            ))}
          </div>
          <Button type="submit" kind="primary" icon={ArrowUp} aria-label="Send" busy={sending} />
        </div>
      </div>
    </form>
  );
}
