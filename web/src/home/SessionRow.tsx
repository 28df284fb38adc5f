import { MessageSquare } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { useProjectLabel } from "../members/queries";
import { to } from "../shell/paths";
import { Badge } from "../ui/Badge";
import { count, humanised, When } from "../ui/words";

type Props = { session: Schemas["SessionSummary"]; showProject?: boolean };

export function SessionRow({ session, showProject }: Props) {
  const labelOf = useProjectLabel();
  return (
    <Link href={to.session(session)} className="list-row">
      <MessageSquare />
      <span className="grow">
        <span className="strong clamp">{session.title}</span>
        <small>
          {showProject && `${labelOf({ ...session, name: session.project })} · `}
          {session.turn_count > 0 && `${count(session.turn_count, "message")} · `}
          <When at={session.updated_at} />
        </small>
      </span>
      {session.status !== "active" && <Badge>{humanised(session.status)}</Badge>}
    </Link>
  );
}
