import "./members.css";
import { Crown, Link2, LogOut, UserCog, UserMinus, UserPlus } from "lucide-react";
import { useState } from "react";
import { api, read } from "../api/client";
import { type Project, useAbout } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { account } from "../auth/account";
import { ApprovalRule } from "../reviews/ApprovalRule";
import { to } from "../shell/paths";
import { Screen } from "../shell/Screen";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Loaded } from "../ui/Loaded";
import { Menu } from "../ui/Menu";
import { useDialog } from "../ui/useDialog";
import { dayOf } from "../ui/words";
import { HandOverDialog, LeaveDialog, RemoveDialog, RoleDialog } from "./dialogs";
import { InviteDialog, type Issued, IssuedLink } from "./InviteDialog";
import { type Invitation, type Member, useInvitations, useMembers, useNames } from "./queries";
import { ROLE_NAMES, ROLE_RIGHTS } from "./roles";

export default function MembersScreen({ project }: { project: Project }) {
  const manages = useCan("owner");
  const dialog = useDialog<"invite">();
  const [issued, setIssued] = useState<Issued>();
  return (
    <Screen
      title="Members"
      parent={{ name: project.name, href: to.project(project) }}
      actions={
        manages && (
          <Button kind="primary" icon={UserPlus} onClick={dialog.opener("invite")}>
            Invite
          </Button>
        )
      }
    >
      <div className="sections">
        <Loaded query={useMembers(project.project_id)}>
          {(members) => (
            <ul className="list members" aria-label="Members">
              {members.map((each) => (
                <MemberRow
                  key={each.user_id}
                  project={project}
                  member={each}
                  canGo={members.some((other) => other !== each && other.role === "owner")}
                />
              ))}
            </ul>
          )}
        </Loaded>
        {manages && <Invitations project={project} issued={issued} />}
        <ApprovalRule project={project} />
        <section className="pair">
          <div>
            <h3>Shared with every member</h3>
            <p className="muted">
              Decisions and their reasons, questions, the brief, sources and documents.
            </p>
          </div>
          <div>
            <h3>Private to each person</h3>
            <p className="muted">
              Chats, preferences and connections. A decision made in a chat shares its wording and
              reason, and nothing else of that chat.
            </p>
          </div>
        </section>
      </div>
      {dialog.open && (
        <InviteDialog project={project} onIssued={setIssued} onClose={dialog.close} />
      )}
    </Screen>
  );
}

const DIALOGS = {
  role: RoleDialog,
  handOver: HandOverDialog,
  remove: RemoveDialog,
  leave: LeaveDialog,
};

type RowProps = { project: Project; member: Member; canGo: boolean };

function MemberRow({ project, member, canGo }: RowProps) {
  const me = useAbout().data?.user_id ?? "";
  const manages = useCan("owner");
  const isMe = member.user_id === me;
  const local = account.useValue().method === "token";
  const { open, opener, close } = useDialog<keyof typeof DIALOGS>();
  const Open = open && DIALOGS[open];
  const ofAnother = manages && !isMe;
  return (
    <li className="list-row">
      <span className="initial" aria-hidden>
        {[...member.name][0]}
      </span>
      <span className="grow">
        <span className="strong clamp">
          {member.name} {isMe && <span className="muted">(you)</span>}
        </span>
        <small>
          Joined {dayOf(member.joined_at)}
          {local && member.name !== member.user_id && ` · user ${member.user_id}`}
        </small>
      </span>
      <span title={ROLE_RIGHTS[member.role]}>
        <Badge tone={member.role === "owner" ? "accent" : "plain"}>{ROLE_NAMES[member.role]}</Badge>
      </span>
      <span className="row-menu">
        {canGo && (manages || isMe) && (
          <Menu
            label={`Actions for ${member.name}`}
            items={[
              manages && { label: "Change role", icon: UserCog, run: opener("role") },
              ofAnother && { label: "Hand over ownership", icon: Crown, run: opener("handOver") },
              ofAnother && {
                label: "Remove",
                icon: UserMinus,
                run: opener("remove"),
                danger: true,
              },
              isMe && { label: "Leave", icon: LogOut, run: opener("leave"), danger: true },
            ]}
          />
        )}
      </span>
      {Open && <Open project={project} member={member} me={me} onClose={close} />}
    </li>
  );
}

function Invitations({ project: { project_id }, issued }: { project: Project; issued?: Issued }) {
  const open = useInvitations(project_id).data ?? [];
  const nameOf = useNames(project_id);
  const revoke = useAction(({ invitation_id }: Invitation) =>
    read(
      api.DELETE("/api/projects/{project_id}/invitations/{invitation_id}", {
        params: { path: { project_id, invitation_id } },
      }),
    ),
  );
  if (open.length === 0) return null;
  return (
    <section className="stack">
      <h2>Open invitations</h2>
      {issued && open.some((each) => each.invitation_id === issued.invitation_id) && (
        <IssuedLink key={issued.invitation_id} issued={issued} />
      )}
      <ul className="list members" aria-label="Open invitations">
        {open.map((each) => (
          <li key={each.invitation_id} className="list-row">
            <Link2 />
            <span className="grow">
              <span className="strong clamp">{each.email ?? "Whoever has the link"}</span>
              <small>
                Invited by {nameOf(each.invited_by)} · expires {dayOf(each.expires_at)}
              </small>
            </span>
            <Badge>{ROLE_NAMES[each.role]}</Badge>
            <Button small onClick={() => revoke.mutate(each)}>
              Revoke
            </Button>
          </li>
        ))}
      </ul>
    </section>
  );
}
