import { ArrowLeft, ArrowRightLeft, Ban, Pencil, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Decision, Project } from "../api/queries";
import { DecisionOrigin } from "../proposals/DecisionOrigin";
import { to } from "../shell/paths";
import { Cited } from "../text/Cited";
import { Button } from "../ui/Button";
import { useDialog } from "../ui/useDialog";
import { dayOf, humanised } from "../ui/words";
import { AmendDialog } from "./AmendDialog";
import { DecideDialog } from "./DecideDialog";
import { DecisionHistory } from "./DecisionHistory";
import { ImpactMap } from "./ImpactMap";
import { DecisionStatus, KindIcon, summaryOf } from "./labels";
import { Resembling } from "./Resembling";
import { RestoreButton, ReversalDialog } from "./reversals";

type Props = {
  decision: Decision;
  project: Project;
  /** Says that this is the decision of a past day, which cannot be acted on. */
  pastNotice?: ReactNode;
};

export function DecisionDetail({ decision, project, pastNotice }: Props) {
  const { session_id, decided_by } = decision;
  return (
    <article className="sections">
      <header className="stack">
        <Link href={to.decisions(project)} className="back">
          <ArrowLeft /> All decisions
        </Link>
        <p className="row muted">
          <KindIcon decision={decision} />
          {humanised(decision.kind)} {decision.ref} · {dayOf(decision.decided_at)}
          {decided_by && ` · Decided by ${decided_by}`}
          {decision.scope !== "general" && ` · ${humanised(decision.scope)}`}
          <DecisionStatus decision={decision} />
          {session_id && <Link href={to.session({ session_id })}>Open its session</Link>}
        </p>
        <h2 className="title typed">{summaryOf(decision)}</h2>
        {pastNotice ?? <Actions decision={decision} project={project} />}
        <Resembling />
      </header>
      <section>
        <h3>Why</h3>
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
      <DecisionOrigin decision={decision} />
      {!pastNotice && <ImpactMap decision={decision} project={project} />}
      {decision.status !== "erased" && <DecisionHistory decision={decision} />}
    </article>
  );
}

function Actions({ decision, project }: Props) {
  const { open, opener, close } = useDialog<"change" | "amend" | "retract" | "undo">();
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
      {(open === "retract" || open === "undo") && (
        <ReversalDialog decision={decision} step={open} onClose={close} />
      )}
    </div>
  );
}
