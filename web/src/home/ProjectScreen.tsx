import { FilePlus2, FolderInput, GitFork, MessageSquare, Pencil, Trash2 } from "lucide-react";
import { Link } from "wouter";
import { api, read } from "../api/client";
import { useDecisions } from "../api/decisionCopy";
import { type Project, useArtifacts, useSessions } from "../api/queries";
import { useCan } from "../api/role";
import { DecideDialog } from "../decisions/DecideDialog";
import { NewDocumentDialog } from "../documents/NewDocumentDialog";
import { EraseProjectDialog } from "../erasing/EraseProjectDialog";
import { OpenQuestions } from "../questions/OpenQuestions";
import { to } from "../shell/paths";
import { Screen } from "../shell/Screen";
import { useSources } from "../sources/queries";
import { Button, LinkButton } from "../ui/Button";
import { Loaded } from "../ui/Loaded";
import { Menu } from "../ui/Menu";
import { Paged } from "../ui/Paged";
import { RenameDialog } from "../ui/RenameDialog";
import { useDialog } from "../ui/useDialog";
import { figure } from "../ui/words";
import { ProjectTokens } from "../usage/TokensUsed";
import { AskBox } from "../why/AskBox";
import { OpenItems } from "./OpenItems";
import { RecentChanges } from "./RecentChanges";
import { SessionRow } from "./SessionRow";
import { useNewSession } from "./useNewSession";

export function ProjectScreen({ project }: { project: Project }) {
  const { project_id, name } = project;
  const dialog = useDialog<"rename" | "erase" | "decide" | "document" | "update">();
  const [mayEdit, isOwner] = [useCan("editor"), useCan("owner")];
  const newSession = useNewSession();
  const documents = useArtifacts(project_id).data;
  const inForce = useDecisions(project_id).data?.filter((each) => each.status === "active");
  const sources = useSources(project_id).data;
  const rename = (name: string) =>
    read(
      api.PUT("/api/projects/{project_id}", { params: { path: { project_id } }, body: { name } }),
    );
  return (
    <Screen
      title={name}
      actions={
        isOwner && (
          <Menu
            label="Project actions"
            items={[
              { label: "Rename", icon: Pencil, run: dialog.opener("rename") },
              { label: "Erase", icon: Trash2, run: dialog.opener("erase"), danger: true },
            ]}
          />
        )
      }
    >
      <div className="sections">
        <div className="row starts">
          <Button
            kind="primary"
            icon={MessageSquare}
            busy={newSession.isPending}
            onClick={() => newSession.mutate(project)}
          >
            Talk it through
          </Button>
          {mayEdit && (
            <>
              <LinkButton icon={FolderInput} href={to.sources(project)}>
                Bring in sources
              </LinkButton>
              <Button icon={GitFork} onClick={dialog.opener("decide")}>
                Record a decision
              </Button>
              <Button icon={FilePlus2} onClick={dialog.opener("document")}>
                New document
              </Button>
            </>
          )}
        </div>
        {!!(inForce?.length || sources?.length) && <AskBox project={project} />}
        <OpenItems project={project} />
        <OpenQuestions project={project} />
        <RecentChanges project={project} onDraftUpdate={dialog.opener("update")} />
        <div className="tiles">
          <Link href={to.sources(project)}>
            <b>{sources ? figure(sources.length) : "–"}</b> Sources
          </Link>
          <Link href={to.decisions(project)}>
            <b>{inForce ? figure(inForce.length) : "–"}</b> Decisions in force
          </Link>
          <Link href={to.documents(project)}>
            <b>{documents ? figure(documents.length) : "–"}</b> Documents
          </Link>
        </div>
        <section>
          <h2>Sessions</h2>
          <Loaded query={useSessions(project_id)}>
            {(sessions) =>
              sessions.length === 0 ? (
                <p className="muted">None yet.</p>
              ) : (
                <div className="list">
                  <Paged items={sessions} first={8}>
                    {(each) => <SessionRow key={each.session_id} session={each} />}
                  </Paged>
                </div>
              )
            }
          </Loaded>
        </section>
        <ProjectTokens project={project} />
      </div>
      {dialog.open === "decide" && <DecideDialog project={project} onClose={dialog.close} />}
      {dialog.open === "document" && <NewDocumentDialog project={project} onClose={dialog.close} />}
      {dialog.open === "update" && (
        <NewDocumentDialog project={project} type="status_update" onClose={dialog.close} />
      )}
      {dialog.open === "erase" && <EraseProjectDialog project={project} onClose={dialog.close} />}
      {dialog.open === "rename" && (
        <RenameDialog
          id={project_id}
          title="Rename the project"
          name={name}
          rename={rename}
          onClose={dialog.close}
        />
      )}
    </Screen>
  );
}
