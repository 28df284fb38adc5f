import { useQuery } from "@tanstack/react-query";
import { Play, SquarePen } from "lucide-react";
import { useState } from "react";
import { api, read } from "../api/client";
import { ofSession, type Session } from "../api/queries";
import { useAction } from "../api/useAction";
import { useNewSession } from "../home/useNewSession";
import { Button } from "../ui/Button";
import { Check } from "../ui/fields";
import { toast } from "../ui/toasts";
import { moveSession } from "./SessionMenu";

/** In place of the composer, when the session is paused or over. */
export function SessionEnd({ session }: { session: Session }) {
  const resume = useAction(() => moveSession(session, "resume"));
  const next = useNewSession();
  if (session.status === "paused") {
    return (
      <Button kind="primary" icon={Play} busy={resume.isPending} onClick={() => resume.mutate()}>
        Resume session
      </Button>
    );
  }
  return (
    <>
      <Findings sessionId={session.session_id} />
      <Button icon={SquarePen} busy={next.isPending} onClick={() => next.mutate(session)}>
        Go on in a new session
      </Button>
    </>
  );
}

function Findings({ sessionId }: { sessionId: string }) {
  const path = "/api/sessions/{session_id}/findings";
  const findings = useQuery({
    queryKey: ["findings", sessionId],
    queryFn: () => read(api.GET(path, ofSession(sessionId))),
  }).data?.items;
  const [keep, setKeep] = useState<string[]>([]);
  const save = useAction(() => read(api.POST(path, { ...ofSession(sessionId), body: { keep } })), {
    done: () => toast(keep.length ? "Kept in the project's memory." : "Nothing more was kept."),
  });
  if (!findings?.length) return null;
  return (
    <section className="card stack" aria-label="Research findings">
      <div>
        <h2>Which research findings are worth keeping?</h2>
        <p className="muted">Those you keep are remembered in later sessions of this project.</p>
      </div>
      {findings.map(({ id, summary, kept }) => (
        <Check
          key={id}
          label={<span className="typed">{summary}</span>}
          hint={kept && "Kept"}
          value={kept || keep.includes(id)}
          disabled={kept}
          onChange={(on) => setKeep(on ? [...keep, id] : keep.filter((each) => each !== id))}
        />
      ))}
      {findings.some((each) => !each.kept) && (
        <div className="row">
          <Button kind="primary" busy={save.isPending} onClick={() => save.mutate()}>
            {keep.length ? "Keep these" : "Keep none"}
          </Button>
        </div>
      )}
    </section>
  );
}
