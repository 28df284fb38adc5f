import { useLocation } from "wouter";
import { api, once, read, refusal } from "../api/client";
import { awaited } from "../api/jobs";
import type { Artifact, Project } from "../api/queries";
import { createDocument } from "../api/work";
import { type DocumentType, isReport, TYPES } from "../documents/labels";
import { ownChange } from "../documents/seen";
import { sourcePath, to } from "../shell/paths";
import type { Imported } from "../sources/send";
import { LinkButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Radios, Select, TextField } from "../ui/fields";
import { useSubmit } from "../ui/useSubmit";

type Use = "document" | "source";
type Props = { project: Project; use: Use; onClose: () => void };

const PAGE_TYPES = Object.entries(TYPES)
  .filter(([type, { target }]) => target !== "jira" && !isReport(type as DocumentType))
  .map(([type, { name }]) => [type as DocumentType, name] as const);

const isPage = (url: string) => /^\S*\/(wiki|display)\//.test(url.trim());

export function AdoptDialog({ project, use, onClose }: Props) {
  const [, navigate] = useLocation();
  const { values, field, dialog } = useSubmit(
    `adopt.${use}.${project.project_id}`,
    { url: "", use, type: "prd" as DocumentType },
    async ({ url, use, type }, key) => {
      // A failed job keeps its key, and the cause may have been mended since.
      const attempt = `${key}-${crypto.randomUUID()}`;
      if (use === "source") {
        const body = { project: project.project_id, url };
        const answer = api.POST("/api/sources", { body, params: { header: once(attempt) } });
        return sourcePath(await awaited<Imported>(await read(answer)));
      }
      const kind = isPage(url)
        ? ({ artifact_type: type, publish_target: "confluence" } as const)
        : ({ artifact_type: "user_stories", publish_target: "jira" } as const);
      const answer = await createDocument(project, { url, ...kind }, attempt);
      return to.document(ownChange(await awaited<Artifact>(answer)));
    },
    onClose,
    (path) => navigate(path),
  );
  const holder = refusal<{ artifact_id: string }>(dialog.action.error, "already_adopted");
  const uses = [
    [
      "document",
      "Work on it here",
      "Publishing updates the same page or issues. Nothing changes there until you do.",
    ],
    ["source", "Keep it as a source", "To quote from, and to find decisions in."],
  ] as const;
  return (
    <Dialog
      title="From Confluence or Jira"
      submit="Bring it in"
      {...dialog}
      aside={holder && <LinkButton href={to.document(holder)}>Open that document</LinkButton>}
    >
      <TextField
        label="Address"
        required
        spellCheck={false}
        hint="A page’s address, an epic’s address or key, or a JQL query."
        {...field("url")}
      />
      <Radios label="What for" options={uses} {...field("use")} />
      {values.use === "document" && isPage(values.url) && (
        <Select label="Type" options={PAGE_TYPES} {...field("type")} />
      )}
    </Dialog>
  );
}
