import { Circle, CircleCheck, CircleDot, CircleMinus, CircleX, Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { useDecisions } from "../api/decisionCopy";
import {
  type Decision,
  type Project,
  type Session,
  useArtifacts,
  useQuestions,
} from "../api/queries";
import { summaryOf } from "../decisions/labels";
import { DocumentStatus } from "../documents/labels";
import { OnlyFor } from "../members/OnlyFor";
import { ResolveDialog } from "../questions/dialogs";
import { to } from "../shell/paths";
import { IconButton } from "../ui/Button";
import { useDialog } from "../ui/useDialog";
import { figure, humanised } from "../ui/words";
import { SessionTokens } from "../usage/TokensUsed";
import { GoalDialog } from "./GoalDialog";

const SHOWN = 12;
const STEP_ICONS = {
  pending: Circle,
  in_progress: CircleDot,
  completed: CircleCheck,
  skipped: CircleMinus,
  failed: CircleX,
};

type PartProps = { title: string; none: string; action?: ReactNode; children: ReactNode[] };

function Part({ title, none, action, children }: PartProps) {
  return (
    <section aria-label={title}>
      <h2>
        {title} {action}
      </h2>
      {children.length > 0 ? <ul>{children}</ul> : <p className="muted">{none}</p>}
    </section>
  );
}

/** The last few rows of a list, and a link to the rest. */
function latest<T>(all: T[], href: string, row: (item: T) => ReactNode) {
  const rows = all.slice(-SHOWN).map(row);
  if (all.length <= SHOWN) return rows;
  return [
    ...rows,
    <li key="more">
      <Link href={href} className="muted">
        and {figure(all.length - SHOWN)} earlier
      </Link>
    </li>,
  ];
}

export function ContextPanel({ session, project }: { session: Session; project: Project }) {
  const { intent, plan } = session.context;
  const documents = useArtifacts(project.project_id).data ?? [];
  const decisions = useDecisions(project.project_id).data;
  const questions = useQuestions(project.project_id).data ?? [];
  const [resolving, setResolving] = useState<Schemas["Question"]>();
  const dialog = useDialog<"goal">();
  const active = session.status === "active";

  const inForce = (kind: Decision["kind"]) =>
    latest(
      decisions?.filter((each) => each.kind === kind && each.status === "active") ?? [],
      to.decisions(project),
      (each) => (
        <li key={each.ref}>
          <Link href={to.decision(each)}>
            <span className="ref">{each.ref}</span> <span className="clamp">{summaryOf(each)}</span>
          </Link>
        </li>
      ),
    );
  const noneInForce = decisions ? "None in force yet." : "Loading…";

  const steps = (plan?.steps ?? []).map((step) => {
    const Icon = STEP_ICONS[step.status];
    return (
      <li key={step.id} className={`step ${step.status}`}>
        <Icon role="img" aria-label={humanised(step.status)} />
        <span>
          {step.description}
          {step.outcome_summary && <small className="clamp">{step.outcome_summary}</small>}
        </span>
      </li>
    );
  });

  return (
    <aside aria-label="Where things stand">
      <Part
        title="Plan"
        none="No goal set for this session."
        action={
          active &&
          !plan?.steps.length && (
            <IconButton icon={Pencil} label="Set the goal" onClick={dialog.opener("goal")} />
          )
        }
      >
        {intent ? [<li key="goal">{intent}</li>, ...steps] : steps}
      </Part>
      <Part title="Decisions" none={noneInForce}>
        {inForce("decision")}
      </Part>
      <Part title="Constraints" none={noneInForce}>
        {inForce("constraint")}
      </Part>
      <Part title="Open questions" none="Nothing is open.">
        {latest(questions, to.questions(project), (question) => (
          <li key={question.ref}>
            <span className="ref">{question.ref}</span>{" "}
            <span className="grow">{question.text}</span>
            {active && (
              <OnlyFor least="editor">
                <IconButton
                  icon={CircleCheck}
                  label={`Resolve ${question.ref}`}
                  onClick={() => setResolving(question)}
                />
              </OnlyFor>
            )}
          </li>
        ))}
      </Part>
      <Part title="Documents" none="None drafted yet.">
        {latest(
          documents.toSorted((a, b) => Date.parse(a.updated_at) - Date.parse(b.updated_at)),
          to.documents(project),
          (each) => (
            <li key={each.artifact_id}>
              <Link href={to.document(each)}>
                <span className="grow clamp">{each.title}</span>
                <DocumentStatus artifact={each} brief />
              </Link>
            </li>
          ),
        )}
      </Part>
      <SessionTokens session={session} />
      {dialog.open && <GoalDialog session={session} onClose={dialog.close} />}
      {resolving && (
        <ResolveDialog
          place={session}
          question={resolving}
          onClose={() => setResolving(undefined)}
        />
      )}
    </aside>
  );
}
