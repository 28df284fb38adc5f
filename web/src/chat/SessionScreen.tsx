import { OnlyFor } from "../members/OnlyFor";
import "./chat.css";
import { FilePlus2, PanelRight } from "lucide-react";
import { useState } from "react";
import type { Project, Session } from "../api/queries";
import { Resembling } from "../decisions/Resembling";
import { NewDocumentDialog } from "../documents/NewDocumentDialog";
import { to } from "../shell/paths";
import { Screen } from "../shell/Screen";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Panel } from "../ui/Panel";
import { useDialog } from "../ui/useDialog";
import { humanised } from "../ui/words";
import { Composer } from "./Composer";
import { ContextPanel } from "./ContextPanel";
import { Conversation } from "./Conversation";
import { SessionEnd } from "./SessionEnd";
import { SessionMenu } from "./SessionMenu";

export function SessionScreen({ session, project }: { session: Session; project: Project }) {
  const [contextOpen, setContextOpen] = useState(false);
  const dialog = useDialog<"document">();
  const active = session.status === "active";
  const actions = (
    <>
      {active && (
        <OnlyFor least="editor">
          <Button icon={FilePlus2} aria-label="New document" onClick={dialog.opener("document")}>
            <span className="wide-only">New document</span>
          </Button>
        </OnlyFor>
      )}
      <IconButton
        icon={PanelRight}
        label="Show where things stand"
        className="context-toggle"
        onClick={() => setContextOpen(true)}
      />
      <SessionMenu session={session} />
    </>
  );
  return (
    <Screen
      bare
      title={session.title}
      parent={{ name: project.name, href: to.project(project) }}
      badges={!active && <Badge>{humanised(session.status)}</Badge>}
      actions={actions}
    >
      <div className="session">
        <div className="chat">
          <Conversation session={session} project={project}>
            {active ? <Resembling /> : <SessionEnd session={session} />}
          </Conversation>
          {active && <Composer session={session} />}
        </div>
        <Panel name="context" open={contextOpen} onClose={() => setContextOpen(false)}>
          <ContextPanel session={session} project={project} />
        </Panel>
      </div>
      {dialog.open && (
        <NewDocumentDialog
          project={project}
          sessionId={session.session_id}
          onClose={dialog.close}
        />
      )}
    </Screen>
  );
}
