import { api, once, read } from "../api/client";
import type { Project } from "../api/queries";
import { Dialog } from "../ui/Dialog";
import { TextField } from "../ui/fields";
import { TextOrFile } from "../ui/files";
import { toast } from "../ui/toasts";
import { useSubmit } from "../ui/useSubmit";
import { count } from "../ui/words";

export function ImportDialog({ project, onClose }: { project: Project; onClose: () => void }) {
  const { values, field, set, dialog } = useSubmit(
    `notes.${project.project_id}`,
    { name: "", text: "", day: "" },
    ({ name, text, day }, key) => {
      const body = {
        project: project.project_id,
        name,
        text,
        held_at: day ? `${day}T12:00:00Z` : null,
      };
      return read(api.POST("/api/memory/files", { body, params: { header: once(key) } }));
    },
    onClose,
    ({ imported, skipped }) =>
      toast(
        `Imported ${count(imported, "passage")}.${skipped ? ` Skipped ${skipped}, known or forgotten before.` : ""}`,
      ),
  );

  function take(text: string, name: string) {
    set({ ...values, text, name: values.name || name });
  }

  return (
    <Dialog title="Import notes" submit="Import" {...dialog}>
      <div className="pair">
        <TextField label="Name" required placeholder="Pricing review" {...field("name")} />
        <TextField label="Held on" optional type="date" {...field("day")} />
      </div>
      <TextOrFile
        label="Notes or transcript"
        rows={8}
        hint="Markdown notes, “Name: text” lines, or WebVTT captions."
        accept=".md,.markdown,.txt,.vtt"
        onFile={take}
        {...field("text")}
      />
    </Dialog>
  );
}
