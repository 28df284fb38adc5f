import type { ReactNode } from "react";
import { type Role, useCan } from "../api/role";

/** Controls that a lower role would be refused. */
export const OnlyFor = ({ least, children }: { least: Role; children: ReactNode }) =>
  useCan(least) && children;
