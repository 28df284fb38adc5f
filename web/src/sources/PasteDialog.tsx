import type { Project } from "../api/queries";
import { Dialog } from "../ui/Dialog";
import { TextArea, TextField } from "../ui/fields";
import { useSubmit } from "../ui/useSubmit";
import { addImported } from "./imports";
import { send } from "./send";

export function PasteDialog({ project, onClose }: { project: Project; onClose: () => void }) {
  const { field, dialog } = useSubmit(
    `notes.${project.project_id}`,
    { name: "", text: "", day: "" },
    async ({ name, text, day }) => {
      // A slash would be read as a folder.
      const asked = {
        project: project.project_id,
        name: name.replaceAll("/", "∕"),
        held_at: day || null,
      };
      addImported(asked, text, await send(asked, text, () => {}));
    },
    onClose,
  );
  return (
    <Dialog title="Paste text" submit="Add" {...dialog}>
      <div className="pair">
        <TextField label="Name" required placeholder="Pricing review" {...field("name")} />
        <TextField label="Date" optional type="date" {...field("day")} />
      </div>
      <TextArea
        label="Text"
        required
        rows={10}
        hint="Notes, a transcript, a document, or cells from a spreadsheet."
        {...field("text")}
      />
    </Dialog>
  );
}
