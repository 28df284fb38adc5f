import { api, once, read } from "../api/client";
import type { Project } from "../api/queries";
import { Dialog } from "../ui/Dialog";
import { TextArea } from "../ui/fields";
import { useSubmit } from "../ui/useSubmit";

export function ProposeDialog({ project, onClose }: { project: Project; onClose: () => void }) {
  const form = useSubmit(
    `proposal.${project.project_id}`,
    { summary: "", reasoning: "" },
    (values, key) =>
      read(
        api.POST("/api/proposals", {
          body: { ...values, project: project.project_id },
          params: { header: once(key) },
        }),
      ),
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
