import { CircleCheck, CircleHelp, GitFork, Telescope } from "lucide-react";
import { Link } from "wouter";
import { type Project, useArtifacts, useQuestions } from "../api/queries";
import { AmendDialog } from "../decisions/AmendDialog";
import { ScopePicker, TagPicker } from "../decisions/filing";
import { DecisionStatus, KindIcon, summaryOf } from "../decisions/labels";
import { RestoreButton, UndoButton } from "../decisions/steps";
import { DocumentRow } from "../documents/DocumentRow";
import { OnlyFor } from "../members/OnlyFor";
import { to } from "../shell/paths";
import { Cited, useDecisionByRef } from "../text/Cited";
import { Button } from "../ui/Button";
import { Labelled } from "../ui/Labelled";
import { Outside } from "../ui/Outside";
import { useDialog } from "../ui/useDialog";
import { humanised } from "../ui/words";
import { Activity } from "./Activity";
import type { EventOf } from "./timeline";

const CHANGES = {
  recorded: "was recorded",
  replaced: "was replaced",
  retracted: "was retracted",
  undone: "was undone",
  restored: "is back in force",
  amended: "was edited",
  kept: "still holds",
};

export function DecisionCard({ event }: { event: EventOf<"decision"> }) {
  const decision = useDecisionByRef(event.ref);
  const dialog = useDialog<"amend">();
  if (event.change !== "recorded" || !decision) {
    return (
      <Activity icon={GitFork} kind="Decision" text={`${event.ref} ${CHANGES[event.change]}`} />
    );
  }
  const inForce = decision.status === "active";
  return (
    <article
      className="card decision-card"
      aria-label={`${humanised(decision.kind)} ${decision.ref}`}
    >
      <header>
        <KindIcon decision={decision} />
        <Link href={to.decision(decision)}>
          {humanised(decision.kind)} {decision.ref}
        </Link>
        {!inForce && <DecisionStatus decision={decision} />}
        <span className="grow" />
        {inForce && !decision.reasoning && (
          <OnlyFor least="editor">
            <Button small kind="quiet" onClick={dialog.opener("amend")}>
              Add a reason
            </Button>
          </OnlyFor>
        )}
        {inForce && <UndoButton decision={decision} />}
        <RestoreButton small decision={decision} />
      </header>
      <p className={inForce ? "strong typed" : "struck typed"}>{summaryOf(decision)}</p>
      {decision.reasoning && (
        <Labelled label="Why" muted>
          {decision.reasoning}
        </Labelled>
      )}
      {decision.rejected_options.length > 0 && (
        <Labelled label="Turned down" muted>
          {decision.rejected_options.join("; ")}
        </Labelled>
      )}
      {decision.replaces.map((old) => (
        <p key={old.ref} className="muted">
          Replaces <Cited text={old.ref} />: {old.summary}
        </p>
      ))}
      {inForce && (
        <div className="row chips">
          <ScopePicker decision={decision} />
          <TagPicker decision={decision} />
        </div>
      )}
      {dialog.open && <AmendDialog decision={decision} onClose={dialog.close} />}
    </article>
  );
}

export function QuestionCard({ event, project }: { event: EventOf<"question">; project: Project }) {
  const { ref, change } = event;
  const question = useQuestions(project.project_id).data?.find((each) => each.ref === ref);
  if (change !== "opened" || !question) {
    const icon = change === "opened" ? CircleHelp : CircleCheck;
    return <Activity icon={icon} kind="Question" text={`${ref} ${change}`} />;
  }
  return (
    <article className="card decision-card" aria-label={`Question ${ref}`}>
      <header>
        <CircleHelp /> Open question {ref}
      </header>
      <p className="strong typed">{question.text}</p>
    </article>
  );
}

export function DocumentCard({ event, project }: { event: EventOf<"artifact">; project: Project }) {
  const artifacts = useArtifacts(project.project_id).data;
  const artifact = artifacts?.find((each) => each.artifact_id === event.artifact_id);
  return (
    artifact && (
      <div className="list">
        <DocumentRow artifact={artifact} />
      </div>
    )
  );
}

export function ResearchCard({ event }: { event: EventOf<"research"> }) {
  return (
    <article className="card" aria-label="Research sources">
      <header>
        <Telescope /> Sources for “{event.question}”
      </header>
      {event.sources.length > 0 ? (
        <ol className="sources">
          {event.sources.map((source, position) => (
            <li key={position}>
              <Outside href={source.url}>{source.title}</Outside>
            </li>
          ))}
        </ol>
      ) : (
        <p>No source was found.</p>
      )}
      {!event.searched_outside && (
        <small>Only your own documents and memory were searched, nothing outside.</small>
      )}
    </article>
  );
}
