import { useQuery } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import { api, once, read, readAll, type Schemas } from "../api/client";
import type { Project } from "../api/queries";
import { useAction } from "../api/useAction";
import { Resembling, useResemblingQuestion } from "../decisions/Resembling";
import { Button } from "../ui/Button";
import { toast } from "../ui/toasts";

/** What a model took for a decision in imported text. It counts only once the PM says so. */
export function Proposals({ project: { project_id: project } }: { project: Project }) {
  const proposals = useQuery({
    queryKey: ["memory", "proposals", project],
    queryFn: () =>
      readAll((page) => api.GET("/api/proposals", { params: { query: { ...page, project } } })),
  }).data;
  return (
    <>
      <Resembling />
      {proposals?.map((each) => (
        <Proposal key={each.proposal_id} proposal={each} />
      ))}
    </>
  );
}

function Proposal({ proposal }: { proposal: Schemas["Proposal"] }) {
  const askIfItReplaces = useResemblingQuestion();
  const path = { proposal_id: proposal.proposal_id };
  const confirm = useAction(
    (_, key) =>
      read(
        api.POST("/api/proposals/{proposal_id}/confirm", {
          params: { path, header: once(key) },
          body: {},
        }),
      ),
    {
      done(decision) {
        toast(`Recorded as ${decision.ref}.`);
        askIfItReplaces(decision);
      },
    },
  );
  const dismiss = useAction(() =>
    read(api.POST("/api/proposals/{proposal_id}/dismiss", { params: { path } })),
  );
  return (
    <article className="card stack">
      <header>
        <Lightbulb /> Is this a {proposal.kind}? Found in “{proposal.title}”
      </header>
      <div>
        <p className="strong typed">{proposal.summary}</p>
        {proposal.reasoning && <p className="muted typed">Why: {proposal.reasoning}</p>}
      </div>
      <p className="quoted muted typed">
        {proposal.speaker && `${proposal.speaker}: `}“{proposal.quote}”
      </p>
      <div className="row">
        <Button small busy={confirm.isPending} onClick={() => confirm.mutate()}>
          Record it
        </Button>
        <Button small kind="quiet" busy={dismiss.isPending} onClick={() => dismiss.mutate()}>
          Dismiss
        </Button>
      </div>
    </article>
  );
}
