import { Pencil, Send, Trash2 } from "lucide-react";
import { useState } from "react";
import { type Artifact, useAbout } from "../api/queries";
import { isOpen, useThreads } from "../reviews/queries";
import { to } from "../shell/paths";
import { Button, IconButton, LinkButton } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { Dialog } from "../ui/Dialog";
import { Check, TextArea } from "../ui/fields";
import { useDialog } from "../ui/useDialog";
import { useSubmit } from "../ui/useSubmit";
import { ApproveButton } from "./ApproveButton";
import type { Comments } from "./comments";
import { wordsOf } from "./labels";
import { review } from "./review";

type Props = { artifact: Artifact; comments: Comments };

/** The buttons that the document's status allows. */
export function Verdicts(props: Props & { seenVersion: number; publishing: boolean }) {
  const { artifact, comments, seenVersion, publishing } = props;
  const dialog = useDialog<"changes">();
  // The version that the dialog was opened on, which one that arrives meanwhile must not replace.
  const [rejecting, setRejecting] = useState<Artifact>();
  const can = (move: Artifact["allowed"][number]) => artifact.allowed.includes(move);
  const unsent = comments.written.length;
  return (
    <div className="row">
      {can("edit") && (
        <LinkButton kind="quiet" icon={Pencil} href={to.document(artifact, "edit")}>
          Edit
        </LinkButton>
      )}
      {can("reject") && (
        <Button kind="quiet" onClick={() => setRejecting(artifact)}>
          Reject
        </Button>
      )}
      {can("request_revision") && (
        <Button onClick={dialog.opener("changes")}>
          Request changes{unsent > 0 && ` (${unsent})`}
        </Button>
      )}
      {can("approve") && <ApproveButton {...{ artifact, seenVersion }} unsentComments={unsent} />}
      {can("publish") && !publishing && (
        <LinkButton kind="primary" icon={Send} href={to.document(artifact, "publish")}>
          {artifact.status === "publish_failed" ? "Retry…" : "Publish…"}
        </LinkButton>
      )}
      {dialog.open && (
        <ChangesDialog artifact={artifact} comments={comments} onClose={dialog.close} />
      )}
      {rejecting && (
        <Confirm
          title="Reject this document?"
          submit="Reject"
          perform={() => review(rejecting, { action: "reject" })}
          onClose={() => setRejecting(undefined)}
        >
          <p>
            It is set aside, and you can reopen it later.
            {artifact.external_id && " What was published from it stays live."}
          </p>
        </Confirm>
      )}
    </div>
  );
}

function ChangesDialog({ artifact, comments, onClose }: Props & { onClose: () => void }) {
  const hasModel = !!useAbout().data?.model;
  const threads = useThreads(artifact).filter(isOpen);
  const form = useSubmit(
    `feedback.${artifact.artifact_id}`,
    { feedback: "", leftOut: [] as string[] },
    ({ feedback, leftOut }) =>
      review(artifact, {
        action: "request_revision",
        ...comments.request(feedback),
        thread_ids: threads.map((each) => each.thread_id).filter((id) => !leftOut.includes(id)),
      }),
    onClose,
    comments.clear,
  );
  const { value: leftOut, onChange: leaveOut } = form.field("leftOut");
  const commented =
    comments.written.length > 0 || threads.some((each) => !leftOut.includes(each.thread_id));
  return (
    <Dialog title="Request changes" submit="Send to the writer" {...form.dialog}>
      <TextArea
        label="What should change?"
        required={!commented}
        optional={commented}
        hint={
          !hasModel &&
          "With no model connected, this goes on a to-do list beside the document, for you to work in."
        }
        {...form.field("feedback")}
      />
      {threads.map(({ thread_id, quote, comments }) => (
        <Check
          key={thread_id}
          label={
            <span className="clamp">
              {comments.map((x) => `${x.written_by_name}: ${x.text}`).join(" · ")}
            </span>
          }
          hint={quote ? wordsOf(quote) : "On the whole document"}
          value={!leftOut.includes(thread_id)}
          onChange={(on) =>
            leaveOut(on ? leftOut.filter((x) => x !== thread_id) : [...leftOut, thread_id])
          }
        />
      ))}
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
