import { useState } from "react";
import type { Schemas } from "../../api/client";
import { type Artifact, useVersion } from "../../api/queries";
import { useCan } from "../../api/role";
import { useAction } from "../../api/useAction";
import { useOther } from "../../reviews/people";
import { Check } from "../../ui/fields";
import { When } from "../../ui/words";
import { unixLines } from "../editing/unsaved";
import { tickFeedback } from "../review";

type Review = Schemas["Review"];

/** Requests for changes that no writer has worked in. One that is ticked stays until the PM leaves. */
export function FeedbackList({ artifact }: { artifact: Artifact }) {
  const { artifact_id, feedback } = artifact;
  const [ticked, setTicked] = useState<Review[]>([]);
  const isOpen = ({ review_id }: Review) => feedback.some((each) => each.review_id === review_id);
  const all = [...feedback, ...ticked.filter((each) => !isOpen(each))];
  const tick = useAction(({ review, done }: { review: Review; done: boolean }) => {
    setTicked((before) => [
      ...before.filter((each) => each.review_id !== review.review_id),
      review,
    ]);
    return tickFeedback(artifact, review, done);
  });
  const mayTick = useCan("editor");
  const other = useOther();
  const pending = tick.isPending ? tick.variables : undefined;
  if (all.length === 0) return null;
  return (
    <section>
      <h2>Feedback to work in</h2>
      <small>It is never published.</small>
      {all
        .toSorted((a, b) => a.review_id - b.review_id)
        .map((review) => (
          <div key={review.review_id} className="card feedback">
            <Check
              label={<Remarks artifactId={artifact_id} review={review} />}
              hint={
                <>
                  {other(review.acted_by, review.acted_by_name)?.concat(", on") ?? "On"} version{" "}
                  {review.version_reviewed} · <When at={review.created_at} />
                </>
              }
              disabled={!mayTick}
              value={
                pending?.review.review_id === review.review_id ? pending.done : !isOpen(review)
              }
              onChange={(done) => tick.mutate({ review, done })}
            />
          </div>
        ))}
    </section>
  );
}

/** Lines move from version to version, so each comment quotes the line that it was on. */
function Remarks({ artifactId, review }: { artifactId: string; review: Review }) {
  const { feedback, inline_comments, version_reviewed } = review;
  const reviewed = useVersion(artifactId, inline_comments.length > 0 ? version_reviewed : 0).data;
  const lines = unixLines(reviewed?.content ?? "").split("\n");
  return (
    <span className="remarks typed">
      {feedback && <span>{feedback}</span>}
      {inline_comments.map(({ line, comment }, at) => (
        <span key={at}>
          <small className="quoted clamp">{lines[line - 1] || `Line ${line}`}</small>
          {comment}
        </span>
      ))}
    </span>
  );
}
