import { FilePlus2, FileText, Link2, Megaphone, ScrollText } from "lucide-react";
import { type Project, useArtifacts } from "../api/queries";
import { useCan } from "../api/role";
import { AdoptDialog } from "../pull/AdoptDialog";
import { to } from "../shell/paths";
import { Screen } from "../shell/Screen";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Loaded } from "../ui/Loaded";
import { useDialog } from "../ui/useDialog";
import { DocumentList } from "./DocumentList";
import type { DocumentType } from "./labels";
import { NewDocumentDialog } from "./NewDocumentDialog";

export function DocumentsScreen({ project }: { project: Project }) {
  const dialog = useDialog<DocumentType | "address">();
  const mayEdit = useCan("editor");
  return (
    <Screen
      title="Documents"
      parent={{ name: project.name, href: to.project(project) }}
      actions={
        mayEdit && (
          <Button icon={FilePlus2} onClick={dialog.opener("prd")}>
            New document
          </Button>
        )
      }
    >
      <div className="stack">
        {mayEdit && (
          <div className="row">
            <Button small icon={Link2} onClick={dialog.opener("address")}>
              From Confluence or Jira
            </Button>
            <Button small icon={ScrollText} onClick={dialog.opener("decision_log")}>
              Decision log
            </Button>
            <Button small icon={Megaphone} onClick={dialog.opener("status_update")}>
              Status update
            </Button>
          </div>
        )}
        <Loaded query={useArtifacts(project.project_id)}>
          {(artifacts) =>
            artifacts.length > 0 ? (
              <DocumentList all={artifacts} />
            ) : (
              <Empty icon={FileText} title="No documents yet">
                Draft a PRD or stories from the project’s decisions, import Markdown, or start from
                a page or an epic that you have.
              </Empty>
            )
          }
        </Loaded>
      </div>
      {dialog.open === "address" && (
        <AdoptDialog project={project} use="document" onClose={dialog.close} />
      )}
      {dialog.open && dialog.open !== "address" && (
        <NewDocumentDialog project={project} type={dialog.open} onClose={dialog.close} />
      )}
    </Screen>
  );
}
