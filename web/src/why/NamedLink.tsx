import type { ReactNode } from "react";
import { Link } from "wouter";
import { sourcePath, to } from "../shell/paths";
import { dayOf } from "../ui/words";
import { RecordTurn } from "./RecordTurn";

export const NAMED = "whyledger:";

/** A link in a reply. It names a thing by its ids, so a stored reply outlasts the page's paths. */
export function NamedLink({ href, children }: { href: string; children: ReactNode }) {
  const [kind, ...ids] = href.slice(NAMED.length).split("/");
  const [first = "", second = "", third = "", fourth] = ids;
  if (!ids.every((id) => /^[0-9a-f-]+$/.test(id))) return children;
  switch (kind) {
    case "decision":
      return (
        <Link className="citation" href={to.decision({ project_id: first, decision_id: second })}>
          {children}
        </Link>
      );
    case "document":
      return <Link href={to.document({ artifact_id: first })}>{children}</Link>;
    case "turn": {
      const spot = { version: Number(third), turn_id: fourth };
      return (
        <Link href={sourcePath({ project_id: first, source_id: second }, spot)}>{children}</Link>
      );
    }
    case "day": {
      const at = new Date(Number(first) * 1000).toJSON();
      return at ? <time dateTime={at}>{dayOf(at)}</time> : children;
    }
    case "record":
      return <RecordTurn source_id={first} turn_id={second} />;
    default:
      return children;
  }
}
