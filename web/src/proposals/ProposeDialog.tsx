import { api, once, read } from "../api/client";
import type { Project } from "../api/queries";
import { Dialog } from "../ui/Dialog";
import { TextArea } from "../ui/fields";
import { toast } from "../ui/toasts";
import { useSubmit } from "../ui/useSubmit";
import type { Proposal } from "./queries";

function whyNotOpen({ repeats, dismissed_by_name }: Proposal) {
  if (dismissed_by_name) return `You proposed that before, and ${dismissed_by_name} dismissed it.`;
  return repeats?.type === "proposal" ? "That is proposed already." : "That is on record already.";
}

export function ProposeDialog({ project, onClose }: { project: Project; onClose: () => void }) {
  const form = useSubmit(
    `proposal.${project.project_id}`,
    { summary: "", reasoning: "" },
    async (values, key) => {
      const proposal = await read(
        api.POST("/api/proposals", {
          body: { ...values, project: project.project_id },
          params: { header: once(key) },
        }),
      );
      if (proposal.status !== "open") toast(whyNotOpen(proposal));
    },
    onClose,
  );
  return (
    <Dialog title="Propose a decision" submit="Propose" {...form.dialog}>
      <TextArea
        label="What should be decided?"
        hint="It counts once an editor confirms it."
        required
        {...form.field("summary")}
      />
      <TextArea label="Why?" optional {...form.field("reasoning")} />
    </Dialog>
  );
}
