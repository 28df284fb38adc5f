import { Circle, CircleCheck, CircleDot, CircleMinus, CircleX, Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { type Project, type Session, useArtifacts, useDecisions } from "../api/queries";
import { summaryOf } from "../decisions/labels";
import { DocumentStatus } from "../documents/labels";
import { OnlyFor } from "../members/OnlyFor";
import { ResolveDialog } from "../questions/dialogs";
import { to } from "../shell/paths";
import { IconButton } from "../ui/Button";
import { useDialog } from "../ui/useDialog";
import { humanised } from "../ui/words";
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

export function ContextPanel({ session, project }: { session: Session; project: Project }) {
  const { intent, plan, active_decisions, active_constraints, open_questions } = session.context;
  const documents = useArtifacts(project.project_id).data ?? [];
  const scopes = new Map(useDecisions(project.project_id).data?.map((x) => [x.ref, x.scope]));
  const [resolving, setResolving] = useState<Schemas["Question"]>();
  const dialog = useDialog<"goal">();
  const active = session.status === "active";

  const inForce = (all: Schemas["Conclusion"][]) => [
    ...all.slice(-SHOWN).map((each) => (
      <li key={each.ref}>
        <Link href={to.decision({ ...project, ...each })}>
          <span className="ref">{each.ref}</span>{" "}
          <span className="clamp">{summaryOf({ ...each, scope: scopes.get(each.ref) })}</span>
        </Link>
      </li>
    )),
    ...(all.length > SHOWN
      ? [
          <li key="more">
            <Link href={to.decisions(project)} className="muted">
              and {all.length - SHOWN} earlier
            </Link>
          </li>,
        ]
      : []),
  ];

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
      <Part title="Decisions" none="None in force yet.">
        {inForce(active_decisions)}
      </Part>
      <Part title="Constraints" none="None in force yet.">
        {inForce(active_constraints)}
      </Part>
      <Part title="Open questions" none="Nothing is open.">
        {open_questions.map((question) => (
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
        {documents.map((each) => (
          <li key={each.artifact_id}>
            <Link href={to.document(each)}>
              <span className="grow clamp">{each.title}</span>
              <DocumentStatus artifact={each} brief />
            </Link>
          </li>
        ))}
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
