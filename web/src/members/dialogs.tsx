import { useState } from "react";
import { useLocation } from "wouter";
import { api, read } from "../api/client";
import type { Project } from "../api/queries";
import { ROLES, type Role } from "../api/role";
import { forgetChats } from "../chat/useEvents";
import { Confirm } from "../ui/Confirm";
import { Radios } from "../ui/fields";
import type { Member } from "./queries";
import { roleOptions } from "./roles";

type Props = { project: Project; member: Member; me: string; onClose: () => void };

const PATH = "/api/projects/{project_id}/members/{user_id}";
const of = ({ project_id }: Project, user_id: string) => ({
  params: { path: { project_id, user_id } },
});
const setRole = (project: Project, user_id: string, role: Role) =>
  read(api.PUT(PATH, { ...of(project, user_id), body: { role } }));

export function RoleDialog({ project, member, me, onClose }: Props) {
  const [role, choose] = useState(member.role);
  return (
    <Confirm
      title={member.user_id === me ? "Change your role" : `Change the role of ${member.name}`}
      submit="Change the role"
      perform={() => setRole(project, member.user_id, role)}
      onClose={onClose}
    >
      <Radios
        label="Role"
        options={roleOptions(ROLES.toReversed())}
        value={role}
        onChange={choose}
      />
    </Confirm>
  );
}

export function HandOverDialog({ project, member, me, onClose }: Props) {
  async function perform() {
    await setRole(project, member.user_id, "owner");
    await setRole(project, me, "editor");
  }
  return (
    <Confirm title={`Hand ${project.name} over?`} submit="Hand over" {...{ perform, onClose }}>
      <p>
        {member.name} becomes an owner, and you become an editor. Only an owner can take this back.
      </p>
    </Confirm>
  );
}

export function RemoveDialog({ project, member, onClose }: Props) {
  const perform = () => read(api.DELETE(PATH, of(project, member.user_id)));
  return (
    <Confirm title={`Remove ${member.name}?`} submit="Remove" danger {...{ perform, onClose }}>
      <p>
        They lose access at once, and any draft or publish that is running for them stops. What they
        decided and wrote stays in {project.name}, under their name.
      </p>
    </Confirm>
  );
}

export function LeaveDialog({ project, me, onClose }: Props) {
  const [, navigate] = useLocation();
  async function perform() {
    await read(api.DELETE(PATH, of(project, me)));
    navigate("/", { replace: true });
    forgetChats();
  }
  return (
    <Confirm title={`Leave ${project.name}?`} submit="Leave" danger {...{ perform, onClose }}>
      <p>
        What you decided and wrote stays in the project, under your name. You can still export and
        erase your own chats. To come back you need a new invitation.
      </p>
    </Confirm>
  );
}
