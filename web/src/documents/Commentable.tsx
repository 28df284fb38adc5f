import { MessageSquarePlus, Trash2 } from "lucide-react";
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
import type { AtLine } from "../text/Rich";
import { textOf } from "../text/tree";
import { IconButton } from "../ui/Button";
import type { Comments } from "./comments";

type Place = { line: number; quote: string };
type Lines = { commented: string[]; start: (place: Place) => void };

// Two contexts, so that typing a comment redraws its box and not each line of a long document.
const CommentedLines = createContext<Lines | null>(null);
const CommentTexts = createContext<Comments | null>(null);

type Props = { comments: Comments; enabled: boolean; children: ReactNode };

/** Lets the PM comment on the lines that `atLine` draws inside it. */
export function Commentable({ comments, enabled, children }: Props) {
  const latest = useRef(comments);
  useEffect(() => {
    latest.current = comments;
  });
  const commented = comments.lines.join();
  const lines = useMemo<Lines>(
    () => ({
      commented: commented.split(","),
      start: ({ line, quote }) => latest.current.write(line, quote, ""),
    }),
    [commented],
  );
  return (
    <CommentedLines value={enabled ? lines : null}>
      <CommentTexts value={comments}>{children}</CommentTexts>
    </CommentedLines>
  );
}

export const atLine: AtLine = (line, source, children) => {
  const place = { line, quote: textOf(source) };
  const add = <AddComment {...place} />;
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
  const box = <CommentBox {...place} />;
  return columns ? (
    <tr>
      <td colSpan={columns}>{box}</td>
    </tr>
  ) : (
    box
  );
}

function CommentBox({ line, quote }: Place) {
  const comments = use(CommentTexts);
  const held = comments?.on(line);
  if (!comments || !held) return null;
  return (
    <div className="comment">
      <textarea
        // biome-ignore lint/a11y/noAutofocus: the PM has just asked for this box
        autoFocus={!held.comment}
        rows={1}
        aria-label={`Your comment on line ${line}`}
        placeholder="What should change here? It is sent when you request changes."
        value={held.comment}
        onChange={(event) => comments.write(line, quote, event.target.value)}
      />
      <IconButton icon={Trash2} label="Remove the comment" onClick={() => comments.remove(held)} />
    </div>
  );
}
