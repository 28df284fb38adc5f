import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Details } from "./Explained";
import { explanationOf } from "./explanation";

const ICONS = { info: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

type Props = {
  tone?: keyof typeof ICONS;
  icon?: LucideIcon;
  title: ReactNode;
  role?: "alert" | "status";
  actions?: ReactNode;
  children?: ReactNode;
};

export function Notice({ tone = "info", icon, title, role, actions, children }: Props) {
  const Icon = icon ?? ICONS[tone];
  const { plain, details } = typeof title === "string" ? explanationOf(title) : { plain: title };
  return (
    <div className={`notice ${tone}`} role={role}>
      <Icon />
      <div>
        <p className={children ? "strong" : undefined}>{plain}</p>
        {children}
        <Details text={details} />
        {actions && <div className="row">{actions}</div>}
      </div>
    </div>
  );
}

export const Failure = ({ error }: { error: Error | null }) =>
  error && <Notice tone="danger" role="alert" title={error.message} />;

export const Warnings = ({ title, lines }: { title: string; lines: string[] }) =>
  lines.length > 0 && (
    <Notice tone="warning" title={title}>
      <ul>
        {[...new Set(lines)].map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </Notice>
  );
