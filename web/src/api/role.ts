import { createContext, useContext } from "react";
import type { Schemas } from "./client";

export type Role = Schemas["Project"]["role"];

/** Each may do all that the ones before it may. */
export const ROLES = ["viewer", "reviewer", "editor", "owner"] as const satisfies Role[];

export const can = (held: Role | undefined, needed: Role) =>
  !!held && ROLES.indexOf(held) >= ROLES.indexOf(needed);

/** The signed-in person's role in the project on screen. */
export const CurrentRole = createContext<Role | undefined>(undefined);

/** Whether the person has at least this role in the project on screen. */
export const useCan = (needed: Role) => can(useContext(CurrentRole), needed);
