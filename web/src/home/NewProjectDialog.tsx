import { useLocation } from "wouter";
import { createProject } from "../api/work";
import { to } from "../shell/paths";
import { Dialog } from "../ui/Dialog";
import { TextField } from "../ui/fields";
import { useSubmit } from "../ui/useSubmit";

export function NewProjectDialog({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const form = useSubmit(
    "project",
    { name: "" },
    ({ name }, key) => createProject(name, key),
    onClose,
    (project) => navigate(to.project(project)),
  );
  return (
    <Dialog title="New project" submit="Create project" {...form.dialog}>
      <TextField
        label="Name"
        required
        hint="A feature or a product. It holds the decisions, questions and documents."
        {...form.field("name")}
      />
    </Dialog>
  );
}
