import type { ReactNode } from "react";
import { type Artifact, isBusy } from "../../api/queries";
import { Reviewers } from "../../reviews/Reviewers";
import { Threads } from "../../reviews/Threads";
import { Column } from "../../shell/Screen";
import { FeedbackList } from "./FeedbackList";
import { MarkList } from "./MarkList";

type Props = {
  artifact: Artifact;
  /** Settling a mark saves a version, which would overtake the text in the editor. */
  editing?: boolean;
  children: ReactNode;
};

/** The text, and beside it what is left to do in it. None of that list is ever published. */
export function WithToDo({ artifact, editing, children }: Props) {
  return (
    <div className="with-to-do">
      <aside aria-label="To do">
        {!editing && <Reviewers artifact={artifact} />}
        {!isBusy(artifact) && (
          <>
            {!editing && <MarkList artifact={artifact} />}
            <FeedbackList artifact={artifact} />
          </>
        )}
        <Threads artifact={artifact} />
      </aside>
      <Column>{children}</Column>
    </div>
  );
}
