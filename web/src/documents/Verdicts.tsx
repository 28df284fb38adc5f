import { Check, Pencil, Send, Trash2 } from "lucide-react";
import { api, read, type Schemas } from "../api/client";
import { type Artifact, ofArtifact, useAbout } from "../api/queries";
import { useAction } from "../api/useAction";
import { to } from "../shell/paths";
import { Button, IconButton, LinkButton } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { Dialog } from "../ui/Dialog";
import { TextArea } from "../ui/fields";
import { Notice } from "../ui/Notice";
import { useDialog } from "../ui/useDialog";
import { useSubmit } from "../ui/useSubmit";
import { count } from "../ui/words";
import type { Comments } from "./comments";
import { StaleList } from "./DocumentNotices";
import { useUnsavedEdits } from "./editing/unsaved";
import { isStale } from "./labels";

function review({ artifact_id, version }: Artifact, verdict: Schemas["Verdict"]) {
  const request = { ...ofArtifact(artifact_id), body: { ...verdict, version } };
  return read(api.POST("/api/artifacts/{artifact_id}/review", request));
}

type Props = { artifact: Artifact; comments: Comments };

/** The buttons that the document's status allows. */
export function Verdicts({ artifact, comments, publishing }: Props & { publishing: boolean }) {
  const { open, opener, close } = useDialog<"approve" | "changes" | "reject">();
  const approve = useAction(() => review(artifact, { action: "approve" }));
  const can = (move: Artifact["allowed"][number]) => artifact.allowed.includes(move);
  const unsent = comments.written.length;
  const unsavedEdits = useUnsavedEdits(artifact);
  const asksFirst = () => isStale(artifact) || unsent > 0 || unsavedEdits();
  return (
    <div className="row">
      {can("edit") && (
        <LinkButton kind="quiet" icon={Pencil} href={to.document(artifact, "edit")}>
          Edit
        </LinkButton>
      )}
      {can("reject") && (
        <Button kind="quiet" onClick={opener("reject")}>
          Reject
        </Button>
      )}
      {can("request_revision") && (
        <Button onClick={opener("changes")}>Request changes{unsent > 0 && ` (${unsent})`}</Button>
      )}
      {can("approve") && (
        <Button
          kind="primary"
          icon={Check}
          busy={approve.isPending}
          onClick={() => (asksFirst() ? opener("approve")() : approve.mutate())}
        >
          Approve
        </Button>
      )}
      {can("publish") && !publishing && (
        <LinkButton kind="primary" icon={Send} href={to.document(artifact, "publish")}>
          {artifact.status === "publish_failed" ? "Retry…" : "Publish…"}
        </LinkButton>
      )}
      {open === "changes" && (
        <ChangesDialog artifact={artifact} comments={comments} onClose={close} />
      )}
      {open === "reject" && (
        <Confirm
          title="Reject this document?"
          submit="Reject"
          danger
          perform={() => review(artifact, { action: "reject" })}
          onClose={close}
        >
          <p>
            This is final: it stays readable, but can no longer be edited, revised or published.
          </p>
        </Confirm>
      )}
      {open === "approve" && (
        <Confirm
          title="Approve as it stands?"
          submit="Approve anyway"
          perform={() => review(artifact, { action: "approve" })}
          onClose={close}
        >
          {unsavedEdits() && (
            <Notice
              tone="warning"
              title="You have edits that are not saved"
              actions={
                unsavedEdits() === "here" && (
                  <LinkButton small href={to.document(artifact, "edit")}>
                    Back to my edits
                  </LinkButton>
                )
              }
            >
              <p>
                They are in the editor{unsavedEdits() === "elsewhere" && " of another tab"}. This
                approves version {artifact.version}, without them.
              </p>
            </Notice>
          )}
          {isStale(artifact) && (
            <Notice tone="warning" title="It rests on decisions that are no longer in force">
              <StaleList artifact={artifact} />
            </Notice>
          )}
          {unsent > 0 && (
            <p>You have {count(unsent, "comment")} that the writer has not been sent.</p>
          )}
        </Confirm>
      )}
    </div>
  );
}

function ChangesDialog({ artifact, comments, onClose }: Props & { onClose: () => void }) {
  const hasModel = !!useAbout().data?.model;
  const form = useSubmit(
    `feedback.${artifact.artifact_id}`,
    { feedback: "" },
    ({ feedback }) =>
      review(artifact, { action: "request_revision", ...comments.request(feedback) }),
    onClose,
    comments.clear,
  );
  const commented = comments.written.length > 0;
  return (
    <Dialog title="Request changes" submit="Send to the writer" {...form.dialog}>
      <TextArea
        label="What should change?"
        required={!commented}
        optional={commented}
        hint={
          !hasModel &&
          "With no model connected, the next version lists this for you to work in by hand."
        }
        {...form.field("feedback")}
      />
      {comments.written.map((each) => (
        <div key={`${each.version} ${each.line}`} className="row quoted">
          <div className="grow">
            <small className="clamp">{each.quote}</small>
            <p className="typed">{each.comment}</p>
          </div>
          <IconButton
            icon={Trash2}
            label="Remove the comment"
            onClick={() => comments.remove(each)}
          />
        </div>
      ))}
    </Dialog>
  );
}
