import { Link } from "wouter";
import type { Decision } from "../api/queries";
import { sourcePath } from "../shell/paths";
import { dissentText } from "./queries";

/** The words that a decision was taken from, and what was said against it. */
export function DecisionOrigin({ decision: { source, project_id } }: { decision: Decision }) {
  if (!source) return null;
  return (
    <section>
      <h3>Where it comes from</h3>
      <div className="quoted">
        <p className="typed">“{source.quote}”</p>
        {source.dissent.length > 0 && (
          <p className="typed muted">Against: {dissentText(source.dissent)}</p>
        )}
        <Link href={sourcePath({ project_id, ...source }, source)}>
          {source.ref} · {source.title}
        </Link>
      </div>
    </section>
  );
}
