import { ArrowLeft, ArrowRightLeft, Ban, CalendarClock, Pencil, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Decision, Project } from "../api/queries";
import { useCan } from "../api/role";
import { useOther } from "../reviews/people";
import { to } from "../shell/paths";
import { Cited } from "../text/Cited";
import { Button } from "../ui/Button";
import { useDialog } from "../ui/useDialog";
import { dayOf, humanised } from "../ui/words";
import { AmendDialog } from "./AmendDialog";
import { EarlierDecisions, LaterDecisions } from "./Conflicts";
import { DecideDialog } from "./DecideDialog";
import { ChangedGrounds, Dependants } from "./Dependants";
import { DecisionStatus, KindIcon, statusOf, summaryOf } from "./labels";
import { Properties, RevisitNotice } from "./Properties";
import { ReasonDialog, RestoreButton, RetractDialog, take, UndoDialog } from "./steps";
import { Trace } from "./trace/Trace";

type Props = {
  decision: Decision;
  project: Project;
  /** Says that this is the decision of a past day, which cannot be acted on. */
  pastNotice?: ReactNode;
};

export function DecisionDetail({ decision, project, pastNotice }: Props) {
  const { session_id, decided_by, status } = decision;
  const mayEdit = useCan("editor");
  const other = useOther()(decision.recorded_by, decision.recorded_by_name);
  const isLive = !pastNotice && status !== "erased";
  return (
    <article className="sections">
      <header className="stack">
        <Link href={to.decisions(project)} className="back">
          <ArrowLeft /> All decisions
        </Link>
        <p className="row muted">
          <span className="decision-facts">
            <KindIcon decision={decision} />
            <span>
              {humanised(decision.kind)} {decision.ref} · {dayOf(decision.decided_at)}
              {decided_by && ` · Decided by ${decided_by}`}
              {other && other !== decided_by && ` · Recorded by ${other}`}
              {pastNotice && decision.scope !== "general" && ` · ${humanised(decision.scope)}`}
            </span>
          </span>
          <DecisionStatus decision={decision} />
          {session_id && !other && <Link href={to.session({ session_id })}>Open its session</Link>}
        </p>
        <h2 className="title typed">{summaryOf(decision)}</h2>
        {pastNotice ?? (mayEdit && <Actions decision={decision} project={project} />)}
        {isLive && (
          <>
            <EarlierDecisions id={decision.decision_id} />
            <LaterDecisions decision={decision} />
            <ChangedGrounds decision={decision} project={project} />
            <RevisitNotice decision={decision} />
            <Properties decision={decision} />
          </>
        )}
      </header>
      {!["active", "erased"].includes(status) && (
        <Ending decision={decision} editable={isLive && mayEdit} />
      )}
      {decision.answers.map(({ ref, text }) => (
        <section key={ref}>
          <h3>It answers {ref}</h3>
          <p className="typed">{text}</p>
        </section>
      ))}
      <section>
        <h3>{status === "active" ? "Why" : "Why it was decided"}</h3>
        <p className={decision.reasoning ? "typed" : "muted"}>
          <Cited text={decision.reasoning ?? "No reason was recorded."} />
        </p>
      </section>
      {decision.rejected_options.length > 0 && (
        <section>
          <h3>Options turned down</h3>
          <ul className="bullets">
            {decision.rejected_options.map((option) => (
              <li key={option}>{option}</li>
            ))}
          </ul>
        </section>
      )}
      {!pastNotice && <Dependants decision={decision} project={project} />}
      <Trace decision={decision} project={project} isPast={!!pastNotice} />
    </article>
  );
}

function Ending({ decision, editable }: { decision: Decision; editable: boolean }) {
  const { ended_because, ref } = decision;
  const how = statusOf(decision).toLowerCase();
  const dialog = useDialog<"reason">();
  return (
    <section>
      <h3>Why it was {how}</h3>
      <p className={ended_because ? "typed" : "row muted"}>
        <Cited text={ended_because ?? "No reason was recorded."} />
        {editable && !ended_because && decision.status === "retracted" && (
          <Button small onClick={dialog.opener("reason")}>
            Add the reason
          </Button>
        )}
      </p>
      {dialog.open && (
        <ReasonDialog
          draft={`explain.${decision.decision_id}`}
          title={`Why was ${ref} ${how}?`}
          submit="Save"
          take={(reasoning) => take("retract", decision, reasoning)}
          onClose={dialog.close}
        />
      )}
    </section>
  );
}

function Actions({ decision, project }: Props) {
  const { open, opener, close } = useDialog<"change" | "amend" | "retract" | "defer" | "undo">();
  return (
    <div className="row">
      {decision.status === "active" && (
        <>
          <Button icon={ArrowRightLeft} onClick={opener("change")}>
            Change
          </Button>
          <Button kind="quiet" icon={Pencil} onClick={opener("amend")}>
            Reword
          </Button>
          <Button kind="quiet" icon={Ban} onClick={opener("retract")}>
            Retract
          </Button>
          <Button kind="quiet" icon={CalendarClock} onClick={opener("defer")}>
            Defer
          </Button>
          {decision.replaces.length > 0 && (
            <Button kind="quiet" icon={Undo2} onClick={opener("undo")}>
              Undo the change
            </Button>
          )}
        </>
      )}
      <RestoreButton decision={decision} />
      {open === "change" && <DecideDialog project={project} replaces={decision} onClose={close} />}
      {open === "amend" && <AmendDialog decision={decision} onClose={close} />}
      {(open === "retract" || open === "defer") && (
        <RetractDialog decision={decision} defer={open === "defer"} onClose={close} />
      )}
      {open === "undo" && <UndoDialog decision={decision} onClose={close} />}
    </div>
  );
}
