import { History } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import type { Project } from "../api/queries";
import { openSession, sendMessage } from "../api/sessions";
import { useAction } from "../api/useAction";
import { to } from "../shell/paths";
import { Spinner } from "../ui/Button";

/** Asks in a new session, where the answer can be followed up. */
export function AskBox({ project }: { project: Project }) {
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState("");
  const ask = useAction(
    async (question: string, key) => {
      const session = await openSession({ project: project.project_id }, key);
      // Whatever is typed here is a question, even a few words or a ticket's key.
      const text = /[?？]$/.test(question) ? question : `/why ${question}`;
      await sendMessage(session.session_id, { text }, `${key}.question`);
      return session;
    },
    { repeatable: true, done: (session) => navigate(to.session(session)) },
  );
  return (
    <form
      className="search-box"
      onSubmit={(event) => {
        event.preventDefault();
        if (typed.trim() && !ask.isPending) ask.mutate(typed.trim());
      }}
    >
      {ask.isPending ? <Spinner /> : <History />}
      <input
        aria-label="Ask why"
        placeholder="Ask why something was decided, or paste a ticket’s key"
        enterKeyHint="send"
        value={typed}
        readOnly={ask.isPending}
        onChange={(event) => setTyped(event.target.value)}
      />
    </form>
  );
}
