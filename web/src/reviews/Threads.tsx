import "./reviews.css";
import { Check, RotateCcw, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, once, read, type Schemas } from "../api/client";
import type { Artifact } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { LineComment, showLine } from "../documents/Commentable";
import { useComments } from "../documents/comments";
import { wordsOf } from "../documents/labels";
import { useMembers } from "../members/queries";
import { Button, firstClick, IconButton } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { useDraft } from "../ui/drafts";
import { count, When } from "../ui/words";
import { CommentBox } from "./CommentBox";
import { useMyId, useWho } from "./people";
import { isOpen, startThread, type Thread, useThreads } from "./queries";

const inTextOrder = (a: Thread, b: Thread) => (a.line ?? 0) - (b.line ?? 0);

export function Threads({ artifact }: { artifact: Artifact }) {
  const { artifact_id, project_id, version } = artifact;
  const threads = useThreads(artifact);
  const comments = useComments(artifact);
  const isTeam = (useMembers(project_id).data?.length ?? 0) > 1;
  const mayComment = useCan("reviewer");
  const draft = `thread.${artifact_id}`;
  const [text, setText] = useDraft(draft, "");
  const [showsResolved, setShowsResolved] = useState(false);
  const resolved = threads.filter((each) => !isOpen(each));
  const overtaken = comments.written.filter((each) => each.version !== version);
  if (!version || !(threads.length || overtaken.length || (isTeam && mayComment))) return null;
  const cards = (some: Thread[]) =>
    some.toSorted(inTextOrder).map((each) => <ThreadCard key={each.thread_id} thread={each} />);
  return (
    <section aria-label="Comments">
      <h2>Comments</h2>
      <small>They are never published.</small>
      {overtaken.map((each) => (
        <div key={`${each.version} ${each.line}`} className="card thread">
          <small>Not sent yet. You wrote it on version {each.version}:</small>
          <small className="quoted clamp">{each.quote}</small>
          <LineComment comments={comments} held={each} />
        </div>
      ))}
      {cards(threads.filter(isOpen))}
      {mayComment && (
        <CommentBox
          label="Your comment on the whole document"
          placeholder="Comment on the whole document"
          submit="Comment"
          draft={draft}
          value={text}
          onChange={setText}
          send={(text, key) => startThread(artifact_id, { text }, key)}
          onDone={() => setText(null)}
        />
      )}
      {resolved.length > 0 && (
        <Button small kind="quiet" onClick={() => setShowsResolved(!showsResolved)}>
          {showsResolved ? "Hide" : "Show"} {count(resolved.length, "resolved thread")}
        </Button>
      )}
      {showsResolved && cards(resolved)}
    </section>
  );
}

function ThreadCard({ thread }: { thread: Thread }) {
  const { artifact_id, thread_id, line, quote, resolved_by, resolved_by_name } = thread;
  const mayComment = useCan("reviewer");
  const who = useWho();
  const path = { artifact_id, thread_id };
  const draft = `reply.${thread_id}`;
  const [reply, setReply] = useDraft(draft, "");
  const step = resolved_by ? "reopen" : "resolve";
  const settle = useAction(() =>
    read(
      api.POST(`/api/artifacts/{artifact_id}/threads/{thread_id}/${step}`, { params: { path } }),
    ),
  );
  return (
    <article className="card thread" id={`thread-${thread_id}`} tabIndex={-1}>
      <header>
        {line ? (
          <button type="button" className="quoted grow" onClick={() => showLine(line)}>
            <span className="clamp">{wordsOf(quote ?? "") || `Line ${line}`}</span>
          </button>
        ) : thread.line_gone ? (
          <span className="quoted grow">
            <s className="clamp">{wordsOf(quote ?? "")}</s> This line is no longer in the text.
          </span>
        ) : (
          <span className="grow">On the whole document</span>
        )}
        {mayComment && (
          <IconButton
            icon={resolved_by ? RotateCcw : Check}
            label={resolved_by ? "Reopen the thread" : "Resolve the thread"}
            onClick={firstClick(() => settle.isPending || settle.mutate())}
          />
        )}
      </header>
      {thread.comments.map((each) => (
        <Said key={each.comment_id} thread={thread} comment={each} />
      ))}
      {resolved_by && <small>Resolved by {who(resolved_by, resolved_by_name)}</small>}
      {mayComment && (!resolved_by || reply) && (
        <CommentBox
          label="Your reply"
          placeholder="Reply"
          submit="Reply"
          draft={draft}
          value={reply}
          onChange={setReply}
          send={(text, key) =>
            read(
              api.POST("/api/artifacts/{artifact_id}/threads/{thread_id}/replies", {
                params: { path, header: once(key) },
                body: { text },
              }),
            )
          }
          onDone={() => setReply(null)}
        />
      )}
    </article>
  );
}

function Said({ thread, comment }: { thread: Thread; comment: Schemas["ThreadComment"] }) {
  const { comment_id, written_by, written_by_name, created_at, text } = comment;
  const mayDelete = useCan(written_by === useMyId() ? "reviewer" : "owner");
  const [deleting, setDeleting] = useState(false);
  const params = { path: { artifact_id: thread.artifact_id, comment_id } };
  return (
    <div className="said">
      <p>
        <span className="strong">{written_by_name}</span>
        <small className="grow">
          <When at={created_at} />
        </small>
        {mayDelete && (
          <IconButton icon={Trash2} label="Delete the comment" onClick={() => setDeleting(true)} />
        )}
      </p>
      <p className="typed">{text}</p>
      {deleting && (
        <Confirm
          title="Delete this comment?"
          submit="Delete"
          danger
          perform={() =>
            read(api.DELETE("/api/artifacts/{artifact_id}/comments/{comment_id}", { params }))
          }
          onClose={() => setDeleting(false)}
        >
          <p>This cannot be taken back. Any other comments in the thread stay.</p>
        </Confirm>
      )}
    </div>
  );
}
