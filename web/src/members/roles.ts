import type { Role } from "../api/role";

export const ROLE_NAMES: Record<Role, string> = {
  viewer: "Viewer",
  reviewer: "Reviewer",
  editor: "Editor",
  owner: "Owner",
};

export const ROLE_RIGHTS: Record<Role, string> = {
  viewer: "Reads everything that is shared, and asks why.",
  reviewer: "Reads, comments, proposes, approves and requests changes.",
  editor: "Reviews, and also decides, imports, drafts, edits and publishes.",
  owner: "Edits, and also manages members and can erase the project.",
};

export const asA = (role: Role) => `${/^[eo]/.test(role) ? "an" : "a"} ${role}`;

/** For `Radios`. */
export const roleOptions = <Some extends Role>(roles: readonly Some[]) =>
  roles.map((role) => [role, ROLE_NAMES[role], ROLE_RIGHTS[role]] as const);
