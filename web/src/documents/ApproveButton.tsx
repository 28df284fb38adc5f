import { Check } from "lucide-react";
import { useState } from "react";
import type { Artifact } from "../api/queries";
import { useAction } from "../api/useAction";
import { useOther } from "../reviews/people";
import { isOpen, useReviewers, useThreads } from "../reviews/queries";
import { to } from "../shell/paths";
import { Button, LinkButton } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { Notice } from "../ui/Notice";
import { count } from "../ui/words";
import { VersionDiff } from "./Diff";
import { useUnsavedEdits } from "./editing/unsaved";
import { review } from "./review";
import { StaleNotice } from "./StaleNotice";
import { GapsNotice, MarksNotice } from "./todo/notices";

type Props = { artifact: Artifact; seenVersion: number; unsentComments: number };

/** Approves at once, unless there is something that the PM should know first. */
export function ApproveButton(props: Props) {
  const { artifact, seenVersion, unsentComments } = props;
  const { version, stale, marks, gaps, feedback } = artifact;
  // The version that the dialog was opened on, which one that arrives meanwhile must not replace.
  const [asked, setAsked] = useState<Artifact>();
  const unsavedEdits = useUnsavedEdits(artifact);
  const approve = useAction(() => review(artifact, { action: "approve" }));
  const refusal = useReviewers(artifact)?.refusal;
  const hasThreads = useThreads(artifact).some(isOpen);
  const asksFirst = () =>
    version > seenVersion ||
    unsentComments > 0 ||
    hasThreads ||
    unsavedEdits() ||
    [stale, marks, gaps, feedback].some((each) => each.length > 0);
  return (
    <>
      <Button
        kind="primary"
        icon={Check}
        disabled={!!refusal}
        title={refusal ?? undefined}
        busy={approve.isPending}
        onClick={() => (asksFirst() ? setAsked(artifact) : approve.mutate())}
      >
        Approve
      </Button>
      {asked && <ApproveDialog {...props} artifact={asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}

function ApproveDialog({
  artifact,
  seenVersion,
  unsentComments,
  onClose,
}: Props & { onClose: () => void }) {
  const { artifact_id, version, feedback } = artifact;
  const unsaved = useUnsavedEdits(artifact)();
  const threads = useThreads(artifact).filter(isOpen).length;
  const by = useOther()(artifact.version_by, artifact.version_by_name);
  const saving = by ? `${by} saved version ${version}` : `Version ${version} was saved`;
  return (
    <Confirm
      title="Approve as it stands?"
      submit={`Approve version ${version}`}
      perform={() => review(artifact, { action: "approve" })}
      onClose={onClose}
    >
      {version > seenVersion && (
        <Notice tone="warning" title={`${saving} while you were reading`}>
          <VersionDiff artifactId={artifact_id} from={seenVersion} to={version} />
        </Notice>
      )}
      {unsaved && (
        <Notice
          tone="warning"
          title="You have edits that are not saved"
          actions={
            unsaved === "here" && (
              <LinkButton small href={to.document(artifact, "edit")}>
                Back to my edits
              </LinkButton>
            )
          }
        >
          <p>
            They are in the editor{unsaved === "elsewhere" && " of another tab"}. This approves the
            text without them.
          </p>
        </Notice>
      )}
      <StaleNotice artifact={artifact} readOnly />
      <MarksNotice artifact={artifact} />
      <GapsNotice artifact={artifact} />
      {feedback.length > 0 && (
        <p>The to-do list still has {count(feedback.length, "request")} for changes.</p>
      )}
      {threads > 0 && <p>It has {count(threads, "comment thread")} still open.</p>}
      {unsentComments > 0 && (
        <p>You have {count(unsentComments, "comment")} that the writer has not been sent.</p>
      )}
    </Confirm>
  );
}
