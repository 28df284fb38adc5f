import { Plus } from "lucide-react";
import { useState } from "react";
import { useSearch } from "wouter";
import { api, read, type Schemas } from "../api/client";
import { type Project, useQuestions } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { useMembers } from "../members/queries";
import { useOther } from "../reviews/people";
import { Button, IconButton } from "../ui/Button";
import { Loaded } from "../ui/Loaded";
import { Paged } from "../ui/Paged";
import { useDialog } from "../ui/useDialog";
import { AnsweredQuestions } from "./AnsweredQuestions";
import { AskDialog, ResolveDialog, useMaySettle } from "./dialogs";

/** No user id has a space. */
const LAPSED = " ";

const show = (row: HTMLElement | null) => row?.scrollIntoView({ block: "center" });

export function OpenQuestions({ project }: { project: Project }) {
  const [resolving, setResolving] = useState<Schemas["Question"]>();
  const dialog = useDialog<"ask">();
  const linked = new URLSearchParams(useSearch()).get("question");
  const mayAsk = useCan("reviewer");
  return (
    <section aria-label="Open questions">
      <h2 className="row">
        Open questions
        {mayAsk && (
          <IconButton icon={Plus} label="Open a question" onClick={dialog.opener("ask")} />
        )}
      </h2>
      <Loaded query={useQuestions(project.project_id)}>
        {(questions) =>
          questions.length === 0 ? (
            <p className="muted">Nothing is open.</p>
          ) : (
            <div className="list">
              <Paged items={questions} first={10} reach={(each) => each.question_id === linked}>
                {(each) => (
                  <Row
                    key={each.ref}
                    {...{ project }}
                    question={each}
                    isLinked={each.question_id === linked}
                    onResolve={() => setResolving(each)}
                  />
                )}
              </Paged>
            </div>
          )
        }
      </Loaded>
      <AnsweredQuestions project={project} />
      {dialog.open && <AskDialog place={project} onClose={dialog.close} />}
      {resolving && (
        <ResolveDialog
          place={project}
          question={resolving}
          onClose={() => setResolving(undefined)}
        />
      )}
    </section>
  );
}

type RowProps = {
  project: Project;
  question: Schemas["QuestionState"];
  isLinked: boolean;
  onResolve: () => void;
};

function Row({ project, question, isLinked, onResolve }: RowProps) {
  const { question_id, ref, text, assigned_to, assigned_to_name, lapsed_for } = question;
  const asker = useOther()(question.asked_by, question.asked_by_name);
  const maySettle = useMaySettle(question);
  const members = useMembers(project.project_id).data?.filter((x) => x.role !== "viewer") ?? [];
  const assign = useAction((user_id: string) =>
    read(
      api.PUT("/api/questions/{question_id}/assignee", {
        params: { path: { question_id } },
        body: { assigned_to: user_id || null },
      }),
    ),
  );
  const picks = maySettle && (members.length > 1 || !!lapsed_for);
  const facts = [
    asker && `Asked by ${asker}`,
    !picks && assigned_to_name && `For ${assigned_to_name}`,
    lapsed_for && `${lapsed_for} can no longer answer it`,
  ].filter(Boolean);
  return (
    <div
      className="list-row question"
      aria-current={isLinked || undefined}
      ref={isLinked ? show : undefined}
    >
      <span className="ref">{ref}</span>
      <div className="grow">
        <p className="typed">{text}</p>
        {facts.length > 0 && <small>{facts.join(" · ")}</small>}
      </div>
      {picks && (
        <select
          aria-label={`Who is to answer ${ref}`}
          value={assign.isPending ? assign.variables : (assigned_to ?? (lapsed_for ? LAPSED : ""))}
          onChange={(event) => assign.mutate(event.target.value)}
        >
          {lapsed_for && (
            <option value={LAPSED} disabled>
              Assign again…
            </option>
          )}
          <option value="">Unassigned</option>
          {members.map((each) => (
            <option key={each.user_id} value={each.user_id}>
              {each.name}
            </option>
          ))}
        </select>
      )}
      {maySettle && (
        <Button small kind="quiet" aria-label={`Resolve ${ref}`} onClick={onResolve}>
          Resolve
        </Button>
      )}
    </div>
  );
}
