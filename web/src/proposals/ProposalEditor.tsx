import { api, read } from "../api/client";
import { Button } from "../ui/Button";
import { Failure } from "../ui/Notice";
import { useSubmit } from "../ui/useSubmit";
import { DecisionFields, dayField, editsOf, type Typed } from "./DecisionFields";
import type { Proposal } from "./queries";

export function ProposalEditor({ proposal, onClose }: { proposal: Proposal; onClose: () => void }) {
  const { proposal_id } = proposal;
  const before: Typed = {
    kind: proposal.kind,
    summary: proposal.summary,
    reasoning: proposal.reasoning ?? "",
    rejected: proposal.rejected_options.join("\n"),
    by: proposal.decided_by ?? "",
    day: dayField(proposal.decided_at),
  };
  const form = useSubmit(
    `proposal.${proposal_id}`,
    before,
    (typed) =>
      read(
        api.PUT("/api/proposals/{proposal_id}", {
          params: { path: { proposal_id } },
          body: editsOf(typed, before),
        }),
      ),
    onClose,
  );
  const { action, onSubmit } = form.dialog;
  return (
    <form
      className="stack grow"
      onSubmit={(event) => {
        event.preventDefault();
        if (!action.isPending) onSubmit();
      }}
      onKeyDown={(event) => {
        if (event.key === "Escape") onClose();
        if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) {
          event.currentTarget.requestSubmit();
        }
      }}
    >
      <DecisionFields field={form.field} />
      <p className="quoted muted typed">“{proposal.quote}”</p>
      <Failure error={action.error} />
      <div className="row">
        <Button type="submit" kind="primary" small busy={action.isPending}>
          Save
        </Button>
        <Button
          kind="quiet"
          small
          onClick={() => {
            form.clear();
            onClose();
          }}
        >
          Cancel
        </Button>
      </div>
    </form>
  );
}
