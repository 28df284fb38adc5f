import {
  Bell,
  BookOpen,
  Brain,
  FileText,
  Folder,
  FolderOpen,
  GitFork,
  Inbox,
  Library,
  type LucideIcon,
  MessageSquare,
  Plus,
  Settings,
  SquarePen,
  Users,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { type Project, useProjects, useRecentSessions } from "../api/queries";
import { can } from "../api/role";
import { NewProjectDialog } from "../home/NewProjectDialog";
import { useNewSession } from "../home/useNewSession";
import { useWaiting } from "../home/Waiting";
import { useProjectLabel } from "../members/queries";
import { useProposalCount } from "../proposals/queries";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Logo } from "../ui/Logo";
import { Panel } from "../ui/Panel";
import { useDialog } from "../ui/useDialog";
import { to } from "./paths";
import { sidebarOpen } from "./Screen";
import { SetupSummary } from "./Setup";

const RECENT_SESSIONS = 10;

type ItemProps = {
  href: string;
  icon: LucideIcon;
  exact?: boolean;
  hint?: string;
  waiting?: number;
  children: ReactNode;
};

function Item({ href, icon: Icon, exact, hint, waiting, children }: ItemProps) {
  const [path] = useLocation();
  const here = exact ? path === href : path.startsWith(href);
  return (
    <Link
      href={href}
      className="nav-item"
      title={hint}
      aria-current={here ? "page" : undefined}
      onClick={() => sidebarOpen.set(false)}
    >
      <Icon />
      <span className="grow">{children}</span>
      {!!waiting && <Badge tone="accent">{waiting}</Badge>}
    </Link>
  );
}

function InboxItem({ project }: { project: Project }) {
  const proposed = useProposalCount(project.project_id);
  return (
    <Item
      href={to.proposals(project)}
      icon={Inbox}
      waiting={can(project.role, "editor") ? proposed : 0}
    >
      Inbox
    </Item>
  );
}

const WaitingItem = () => (
  <Item href="/waiting" icon={Bell} waiting={useWaiting().data?.total}>
    Waiting for you
  </Item>
);

export function Sidebar({ current }: { current?: Project }) {
  const projects = useProjects().data ?? [];
  const sessions = useRecentSessions().data?.slice(0, RECENT_SESSIONS) ?? [];
  const labelOf = useProjectLabel();
  const newSession = useNewSession();
  const dialog = useDialog<"project">();
  const project =
    current ??
    projects.find((each) => each.project_id === sessions[0]?.project_id) ??
    projects.at(-1);
  return (
    <Panel name="sidebar" open={sidebarOpen.useValue()} onClose={() => sidebarOpen.set(false)}>
      <nav aria-label="Workspace">
        <Link href="/" className="brand">
          <Logo size={22} />
          WhyLedger
        </Link>
        <Button
          icon={SquarePen}
          busy={newSession.isPending}
          title={project && `In ${labelOf(project)}`}
          onClick={project ? () => newSession.mutate(project) : dialog.opener("project")}
        >
          New session
        </Button>
        <WaitingItem />
        <div className="nav-lists">
          <div className="nav-heading">
            Projects
            <IconButton icon={Plus} label="New project" onClick={dialog.opener("project")} />
          </div>
          {projects.length === 0 && <p className="nav-none">None yet</p>}
          {projects.map((each) => (
            <div key={each.project_id}>
              <Item
                href={to.project(each)}
                icon={each.member_count > 1 ? Users : each === current ? FolderOpen : Folder}
                hint={each.shared_by ? `Shared by ${each.shared_by}` : undefined}
                exact
              >
                {labelOf(each)}
              </Item>
              {each === current && (
                <div className="nav-nested">
                  <Item href={to.brief(each)} icon={BookOpen}>
                    Brief
                  </Item>
                  <Item href={to.sources(each)} icon={Library}>
                    Sources
                  </Item>
                  <InboxItem project={each} />
                  <Item href={to.decisions(each)} icon={GitFork}>
                    Decisions
                  </Item>
                  <Item href={to.documents(each)} icon={FileText}>
                    Documents
                  </Item>
                  <Item href={to.memory(each)} icon={Brain}>
                    Memory
                  </Item>
                  <Item href={to.members(each)} icon={Users}>
                    Members
                  </Item>
                </div>
              )}
            </div>
          ))}
          <div className="nav-heading">Recent sessions</div>
          {sessions.length === 0 && <p className="nav-none">None yet</p>}
          {sessions.map((each) => (
            <Item
              key={each.session_id}
              href={to.session(each)}
              icon={MessageSquare}
              hint={`${labelOf({ ...each, name: each.project })}: ${each.title}`}
            >
              {each.title}
            </Item>
          ))}
        </div>
        <SetupSummary />
        <Item href="/settings" icon={Settings}>
          Settings
        </Item>
      </nav>
      {dialog.open && <NewProjectDialog onClose={dialog.close} />}
    </Panel>
  );
}
