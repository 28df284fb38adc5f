import "./questions.css";
import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, read, readAll, type Schemas } from "../api/client";
import type { Project } from "../api/queries";
import { useAction } from "../api/useAction";
import { useOther } from "../reviews/people";
import { to } from "../shell/paths";
import { Button } from "../ui/Button";
import { Disclosure } from "../ui/Disclosure";
import { Paged } from "../ui/Paged";
import { count } from "../ui/words";
import { useMaySettle } from "./dialogs";

export function AnsweredQuestions({ project }: { project: Project }) {
  const query = { project: project.project_id, include: "resolved" } as const;
  const { data: answered = [] } = useQuery({
    queryKey: ["answered questions", project.project_id],
    queryFn: () =>
      readAll((page) => api.GET("/api/questions", { params: { query: { ...query, ...page } } })),
    select: (items) => items.filter((each) => !each.open).reverse(),
  });
  return (
    answered.length > 0 && (
      <div className="list answered">
        <Disclosure
          summary={<span className="muted">{count(answered.length, "answered question")}</span>}
        >
          <div className="list">
            <Paged items={answered} first={10}>
              {(each) => <Answered key={each.ref} question={each} project={project} />}
            </Paged>
          </div>
        </Disclosure>
      </div>
    )
  );
}

function Answered({ question, project }: { question: Schemas["QuestionState"]; project: Project }) {
  const { question_id, ref, text, answer, decision_id } = question;
  const by = useOther()(question.resolved_by, question.resolved_by_name);
  const maySettle = useMaySettle(question);
  const reopen = useAction(() =>
    read(api.POST("/api/questions/{question_id}/reopen", { params: { path: { question_id } } })),
  );
  return (
    <div className="list-row">
      <span className="ref">{ref}</span>
      <div className="grow">
        <p className="muted typed">{text}</p>
        <p className="typed">{answer ?? "Closed with no answer."}</p>
        {by && (
          <p>
            <small>Answered by {by}</small>
          </p>
        )}
        {decision_id && (
          <Link href={to.decision({ ...project, decision_id })}>See the decision</Link>
        )}
      </div>
      {maySettle && (
        <Button
          small
          kind="quiet"
          aria-label={`Reopen ${ref}`}
          busy={reopen.isPending}
          onClick={() => reopen.mutate()}
        >
          Reopen
        </Button>
      )}
    </div>
  );
}
