import { useQueries, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import type { Decision, Project } from "../api/queries";
import { useCan } from "../api/role";
import { to } from "../shell/paths";
import { Cited, useSuccessor } from "../text/Cited";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { useDialog } from "../ui/useDialog";
import { DecideDialog } from "./DecideDialog";
import { summaryOf } from "./labels";
import { type Dependant, keep, unansweredIn, useAttention, useDependants } from "./queries";
import { ReasonDialog, RetractDialog } from "./steps";

type Props = { decision: Decision; project: Project };

/** The decisions that rest on one. Changing or retracting one here brings up its own in turn. */
export function Dependants({ decision, project }: Props) {
  const [followed, setFollowed] = useState([decision.decision_id]);
  const answers = useQueries({
    queries: [...new Set(followed)].map((after) => unansweredIn(project.project_id, { after })),
  });
  const found = answers.flatMap(({ data = [] }) => data);
  const waiting = [...new Map(found.map((each) => [each.ref + each.rests_on.ref, each])).values()];
  const settled = useDependants(decision.decision_id).filter(
    (each) => !each.unanswered && !waiting.some((other) => other.ref === each.ref),
  );
  return (
    <>
      {waiting.length > 0 && (
        <section aria-label="Decisions to check">
          <h3>Decisions to check</h3>
          <div className="list">
            {waiting.map((each) => (
              <div key={each.ref + each.rests_on.ref} className="dependant stack">
                <Name dependant={each} />
                <small>
                  <WhatChanged dependant={each} />
                </small>
                <div className="row">
                  <Answers
                    dependant={each}
                    project={project}
                    onOpen={() => setFollowed([...followed, each.decision_id])}
                  />
                </div>
              </div>
            ))}
          </div>
        </section>
      )}
      {settled.length > 0 && (
        <section aria-label="Decisions that rest on it">
          <h3>Decisions that rest on it</h3>
          <div className="list">
            {settled.map((each) => (
              <div key={each.ref} className="list-row">
                <Name dependant={each} />
              </div>
            ))}
          </div>
        </section>
      )}
    </>
  );
}

/** On a decision's own screen: something that it rests on has changed. */
export function ChangedGrounds({ decision, project }: Props) {
  const { decision_id, ref } = decision;
  const hasAny = !!useAttention(project.project_id).data?.dependant.includes(ref);
  const { data } = useQuery({
    ...unansweredIn(project.project_id, { decision_id }),
    enabled: hasAny,
  });
  return ((hasAny && data) || []).map((each) => (
    <Notice
      key={each.rests_on.ref}
      tone="warning"
      title="Does this still hold?"
      actions={<Answers dependant={each} project={project} />}
    >
      <p>
        <WhatChanged dependant={each} />
      </p>
    </Notice>
  ));
}

const Name = ({ dependant }: { dependant: Dependant }) => (
  <p className="dependant-name grow">
    <span className="ref">{dependant.ref}</span>
    <Link href={to.decision(dependant)} className="grow typed">
      {summaryOf(dependant)}
    </Link>
    {dependant.link === "suggested" && <Badge>Suggested</Badge>}
  </p>
);

function WhatChanged({ dependant: { link, rests_on } }: { dependant: Dependant }) {
  const now = useSuccessor(rests_on.ref);
  const ended = rests_on.status === "superseded" ? "replaced" : rests_on.status;
  return (
    <>
      {link === "recorded" ? "Rests on" : "Names the same thing as"} <Cited text={rests_on.ref} />
      {rests_on.status === "active" ? (
        <>, which now reads “{rests_on.summary}”.</>
      ) : (
        <>
          {" "}
          “{summaryOf(rests_on)}”, which was {ended}.
          {now && <Cited text={` Now: ${now.ref} “${summaryOf(now)}”.`} />}
        </>
      )}
    </>
  );
}

type AnswersProps = { dependant: Dependant; project: Project; onOpen?: () => void };

function Answers({ dependant, project, onOpen }: AnswersProps) {
  const { ref, rests_on } = dependant;
  const { open, opener, close } = useDialog<"Keep" | "Change" | "Retract">();
  // What the PM saw when they pressed the button, though the list is read again meanwhile.
  const [changed_in, setSeen] = useState(dependant.changed_in);
  if (!useCan("editor")) return null;
  return (
    <>
      {(["Keep", "Change", "Retract"] as const).map((answer) => (
        <Button
          key={answer}
          small
          aria-label={`${answer} ${ref}`}
          onClick={() => {
            setSeen(dependant.changed_in);
            if (answer !== "Keep") onOpen?.();
            opener(answer)();
          }}
        >
          {answer}
        </Button>
      ))}
      {open === "Keep" && (
        <ReasonDialog
          draft={`keep.${dependant.decision_id}`}
          title={`Keep ${ref}?`}
          submit="It still holds"
          take={(reasoning) =>
            keep(dependant, { decision_ids: [rests_on.decision_id], changed_in, reasoning })
          }
          onClose={close}
        >
          <p className="typed">{summaryOf(dependant)}</p>
          <p className="muted">
            <WhatChanged dependant={dependant} />
          </p>
        </ReasonDialog>
      )}
      {open === "Change" && (
        <DecideDialog project={project} replaces={dependant} stay={!!onOpen} onClose={close} />
      )}
      {open === "Retract" && <RetractDialog decision={dependant} onClose={close} />}
    </>
  );
}
