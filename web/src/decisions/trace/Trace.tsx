import "./trace.css";
import { useQuery } from "@tanstack/react-query";
import { FileText, GitFork, type LucideIcon, Quote } from "lucide-react";
import { type ReactNode, useId } from "react";
import { Link } from "wouter";
import type { Decision, Project } from "../../api/queries";
import { dissentText } from "../../proposals/queries";
import { sourcePath } from "../../shell/paths";
import { Loaded } from "../../ui/Loaded";
import { Resting } from "./Resting";
import { readHistory, Steps } from "./Steps";

type Props = {
  decision: Decision;
  project: Project;
  /** Documents and tickets are known only as they are now, so a past day leaves them out. */
  isPast: boolean;
};

/** From the words that were said, through every change, to the sections and tickets. */
export function Trace({ decision, project, isPast }: Props) {
  const { decision_id, version, status } = decision;
  const history = useQuery({
    queryKey: ["history", decision_id, version, status],
    placeholderData: (last) =>
      last?.chain.some((each) => each.decision_id === decision_id) ? last : undefined,
    queryFn: () => readHistory(decision_id),
  });
  return (
    <section aria-label="Trace" className="trace">
      <h3>Trace</h3>
      <Loaded query={history}>
        {({ chain, steps }) => (
          <>
            {chain.some((each) => each.source) && (
              <Stage icon={Quote} title="Where it comes from">
                {chain.map((each) => (
                  <Quotation key={each.ref} decision={each} isNamed={chain.length > 1} />
                ))}
              </Stage>
            )}
            {status !== "erased" && (
              <Stage icon={GitFork} title="What was decided">
                <Steps steps={steps} decision={decision} />
              </Stage>
            )}
            {!isPast && (
              <Stage icon={FileText} title="What rests on it">
                <Resting decision={decision} chain={chain} project={project} />
              </Stage>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}

type StageProps = { icon: LucideIcon; title: string; children: ReactNode };

function Stage({ icon: Icon, title, children }: StageProps) {
  const id = useId();
  return (
    <section className="stage" aria-labelledby={id}>
      <span className="stage-icon" aria-hidden>
        <Icon />
      </span>
      <h4 id={id}>{title}</h4>
      {children}
    </section>
  );
}

/** The words that a decision was taken from, and what was said against it. */
function Quotation({ decision, isNamed }: { decision: Decision; isNamed: boolean }) {
  const { source, project_id, ref } = decision;
  if (!source) return null;
  return (
    <figure className="node stack">
      <blockquote className="typed" dir="auto">
        “{source.quote}”
      </blockquote>
      {source.dissent.length > 0 && (
        <p className="typed muted">Against: {dissentText(source.dissent)}</p>
      )}
      <figcaption className="muted">
        <Link href={sourcePath({ project_id, ...source }, source)}>
          {source.ref} · {source.title}
        </Link>
        {isNamed && ` · became ${ref}`}
      </figcaption>
    </figure>
  );
}
