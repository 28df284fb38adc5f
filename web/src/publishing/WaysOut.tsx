import type { ReactNode } from "react";
import { api, once, read, type Schemas } from "../api/client";
import type { Artifact } from "../api/queries";
import { useAction } from "../api/useAction";
import { fromAdf } from "../text/adf";
import { Rich } from "../text/Rich";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { useDraft } from "../ui/drafts";
import { Explained } from "../ui/Explained";
import { TextField } from "../ui/fields";
import { Failure, Notice } from "../ui/Notice";
import { Outside } from "../ui/Outside";
import { TransitionChoice } from "./Closing";

type Item = Schemas["Publication"];
type Answer = Schemas["Answer"];

const WAYS: Record<Answer["action"], string> = {
  link: "Link an existing issue",
  create: "Create it",
  keep: "Keep theirs",
  overwrite: "Overwrite it",
  comment: "Comment on what changed",
  follow_up: "Create a follow-up story",
  close: "Close it",
  reopen: "Reopen it",
};

/** The answers to some problems in their own words, by the problem's code. */
const WAYS_BY_PROBLEM: Record<string, Partial<typeof WAYS>> = {
  page_exists: { overwrite: "Take the page over" },
  repeats_live_story: {
    overwrite: "Overwrite the existing issue",
    create: "Create a second issue",
  },
  closed: { create: "Create a new issue", keep: "Keep it closed" },
  replaced: { overwrite: "Overwrite the old issue", create: "Create a new issue" },
};

const wordsFor = ({ code }: Schemas["PublishProblem"], action: Answer["action"]) =>
  WAYS_BY_PROBLEM[code]?.[action] ?? WAYS[action];

type Props = { artifact: Artifact; items: Item[]; pull: ReactNode };

/** Items that publishing will not touch without the PM's word. */
export function WaysOut({ artifact: { artifact_id, version }, items, pull }: Props) {
  const [given, setGiven] = useDraft<Record<string, Answer>>(`answers.${artifact_id}`, {});
  const settle = useAction(
    (answers: Answer[], key) =>
      read(
        api.POST("/api/artifacts/{artifact_id}/settle", {
          params: { path: { artifact_id }, header: once(key) },
          body: { answers, version },
        }),
      ),
    { showsError: true, done: () => setGiven(null) },
  );
  const answers = items.flatMap(({ item_id, problem }) => {
    if (!problem) return [];
    const { seen, ways_out, suggested } = problem;
    const answer = given[item_id];
    // A choice that was made for an earlier question does not answer this one.
    if (answer && (answer.seen ?? null) === seen && ways_out.includes(answer.action)) return answer;
    return suggested ? { item_id, action: suggested, seen } : [];
  });
  const first = items[0]?.problem;
  const shared =
    items.length > 1 && items.every((each) => each.problem?.code === first?.code) && first;
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        settle.mutate(answers);
      }}
    >
      {shared && (
        <div className="row">
          <span className="muted">For all {items.length}:</span>
          {shared.ways_out
            .filter((action) => action !== "link")
            .filter((action) => items.every((each) => each.problem?.ways_out.includes(action)))
            .map((action) => (
              <Button
                key={action}
                small
                onClick={() =>
                  setGiven(
                    Object.fromEntries(
                      items.map(({ item_id, problem }) => [
                        item_id,
                        { item_id, action, seen: problem?.seen },
                      ]),
                    ),
                  )
                }
              >
                {wordsFor(shared, action)}
              </Button>
            ))}
        </div>
      )}
      {items.map((item) => (
        <Question
          key={item.item_id}
          item={item}
          answer={answers.find((each) => each.item_id === item.item_id)}
          onAnswer={(answer) => setGiven({ ...given, [item.item_id]: answer })}
          pull={pull}
        />
      ))}
      <Failure error={settle.error} />
      <div className="row">
        <Button
          type="submit"
          kind="primary"
          disabled={answers.length === 0}
          busy={settle.isPending}
        >
          Go on publishing
        </Button>
        {answers.length === 0 && <span className="muted">Choose what to do first.</span>}
      </div>
    </form>
  );
}

/** The exact text that an answer sends. */
function Offered({ offer, children }: { offer: Schemas["OfferedText"]; children: ReactNode }) {
  return (
    <>
      <p className="muted">{children}</p>
      <section className="offer" aria-label="What will be sent">
        {offer.title && <h3>{offer.title}</h3>}
        <Rich nodes={fromAdf(offer.body)} />
      </section>
    </>
  );
}

type QuestionProps = {
  item: Item;
  answer?: Answer;
  onAnswer: (answer: Answer) => void;
  pull: ReactNode;
};

function Question({
  item: { item_id, title, problem, external_id },
  answer,
  onAnswer,
  pull,
}: QuestionProps) {
  if (!problem) return null;
  return (
    <Notice tone="warning" title={`“${title}” needs your decision`}>
      <Explained text={problem.detail} />
      {problem.url && (
        <p>
          <Outside href={problem.url}>Open it</Outside>
        </p>
      )}
      {problem.comments.map((comment) => (
        <div key={comment.comment_id} className="quoted">
          <small>{comment.selection}</small>
          <p className="typed">{comment.text}</p>
        </div>
      ))}
      <div className="ways" role="radiogroup" aria-label={`What to do about ${title}`}>
        {problem.ways_out.map((action) => (
          <label key={action} className="check">
            <input
              type="radio"
              name={item_id}
              checked={answer?.action === action}
              onChange={() => onAnswer({ item_id, action, seen: problem.seen })}
            />
            {wordsFor(problem, action)}
            {action === problem.suggested && <Badge tone="accent">Suggested</Badge>}
          </label>
        ))}
      </div>
      {answer?.action === "comment" && problem.comment && (
        <Offered offer={problem.comment}>
          This comment is added to {external_id}. Its text and status stay as they are.
        </Offered>
      )}
      {answer?.action === "follow_up" && problem.follow_up && (
        <Offered offer={problem.follow_up}>
          This story is created and linked to {external_id}, which stays as it is. Later changes go
          to the new story.
        </Offered>
      )}
      {answer?.action === "reopen" && (
        <TransitionChoice
          label={`Move ${external_id} to`}
          names={problem.transitions.map((each) => each.name)}
          value={answer.transition ?? ""}
          onChange={(transition) => onAnswer({ ...answer, transition })}
        />
      )}
      {problem.comments.length > 0 && external_id && <div className="row">{pull}</div>}
      {answer?.action === "link" && (
        <TextField
          label="Issue key"
          placeholder="DEMO-12"
          required
          value={answer.key ?? ""}
          onChange={(key) => onAnswer({ ...answer, key })}
        />
      )}
    </Notice>
  );
}
