import { MessageSquarePlus, MessageSquareText } from "lucide-react";
import {
  cloneElement,
  createContext,
  createElement,
  isValidElement,
  type ReactNode,
  use,
  useEffect,
  useMemo,
  useRef,
} from "react";
import { CommentBox } from "../reviews/CommentBox";
import { startThread } from "../reviews/queries";
import type { AtLine } from "../text/Rich";
import { textOf } from "../text/tree";
import { IconButton } from "../ui/Button";
import type { Comment, Comments } from "./comments";

type Place = { line: number; quote: string };
type Lines = { commented: string[]; start: (place: Place) => void };

// Separate contexts, so that typing a comment redraws its box and not each line of a long document.
const CommentedLines = createContext<Lines | null>(null);
const CommentTexts = createContext<Comments | null>(null);
const DiscussedLines = createContext(new Map<number, string>());

type Props = {
  comments: Comments;
  enabled: boolean;
  /** The id of an open thread, by the line at which it is shown. */
  discussed: Map<number, string>;
  children: ReactNode;
};

/** Lets the PM comment on the lines that `atLine` draws inside it. */
export function Commentable({ comments, enabled, discussed, children }: Props) {
  const latest = useRef(comments);
  useEffect(() => {
    latest.current = comments;
  });
  const commented = comments.lines.join();
  const lines = useMemo<Lines>(
    () => ({
      commented: commented.split(","),
      start: ({ line, quote }) => latest.current.start(line, quote),
    }),
    [commented],
  );
  return (
    <CommentedLines value={enabled ? lines : null}>
      <CommentTexts value={comments}>
        <DiscussedLines value={discussed}>{children}</DiscussedLines>
      </CommentTexts>
    </CommentedLines>
  );
}

export const atLine: AtLine = (line, source, children) => {
  const place = { line, quote: textOf(source) };
  const add = (
    <>
      <ShowThread {...place} />
      <AddComment {...place} />
    </>
  );
  const [first, ...others] = children;
  // A row can hold only cells, so its button goes into the first.
  const inRow = source.tag === "tr" && isValidElement<{ children: ReactNode }>(first);
  const parts = inRow
    ? [cloneElement(first, {}, first.props.children, add), ...others]
    : [...children, add];
  return (
    <>
      {createElement(source.tag, { className: "line", "data-line": line }, ...parts)}
      <Below {...place} columns={inRow ? children.length : 0} />
    </>
  );
};

/** Scrolls to the part of the document that holds a line, and lights it up for a moment. */
export function showLine(line: number) {
  const parts = [...document.querySelectorAll<HTMLElement>(".document .line")];
  const part = parts.findLast((each) => Number(each.dataset.line) <= line);
  part?.scrollIntoView({ block: "center" });
  part?.animate([{ background: "var(--accent-soft)", offset: 0.2 }], 1800);
}

function AddComment(place: Place) {
  const lines = use(CommentedLines);
  const open = lines && !lines.commented.includes(String(place.line));
  return (
    open && (
      <IconButton
        icon={MessageSquarePlus}
        label={`Comment on line ${place.line}`}
        className="add-comment"
        onClick={() => lines.start(place)}
      />
    )
  );
}

function Below({ columns, ...place }: Place & { columns: number }) {
  if (!use(CommentedLines)?.commented.includes(String(place.line))) return null;
  const box = <HeldComment {...place} />;
  return columns ? (
    <tr>
      <td colSpan={columns}>{box}</td>
    </tr>
  ) : (
    box
  );
}

function HeldComment({ line }: Place) {
  const comments = use(CommentTexts);
  const held = comments?.on(line);
  return comments && held && <LineComment comments={comments} held={held} />;
}

export function LineComment({ comments, held }: { comments: Comments; held: Comment }) {
  const { line, version } = held;
  return (
    <CommentBox
      opened
      label={`Your comment on line ${line}`}
      placeholder="Ask something, or say what should change"
      submit="Comment"
      draft={`comment.${comments.artifact_id}.${version}.${line}`}
      value={held.comment}
      onChange={(comment) => comments.write({ ...held, comment })}
      send={(text, key) => startThread(comments.artifact_id, { text, line, version }, key)}
      onDone={() => comments.remove(held)}
    />
  );
}

/** Marks a line that has open threads, and leads to the first. */
function ShowThread({ line }: Place) {
  const id = use(DiscussedLines).get(line);
  return (
    id && (
      <IconButton
        icon={MessageSquareText}
        label={`Show the comments on line ${line}`}
        className="show-thread"
        onClick={() => document.getElementById(`thread-${id}`)?.focus()}
      />
    )
  );
}
