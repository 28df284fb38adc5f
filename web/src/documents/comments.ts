import type { Artifact } from "../api/queries";
import { useDraft, useStoredDraft } from "../ui/drafts";

export type Comment = { version: number; line: number; quote: string; comment: string };
export type Comments = ReturnType<typeof useComments>;

const NONE: Comment[] = [];

/** Comments on lines, kept in this browser until they are posted, or sent with a request for changes. */
export function useComments({ artifact_id, version }: Artifact) {
  const [all, setAll] = useDraft(`comments.${artifact_id}`, NONE);
  const stored = useStoredDraft<Comment[]>(`comments.${artifact_id}`);
  // A post ends later, when others may have been typed.
  const without = ({ version, line }: Comment) =>
    (stored.load() ?? all).filter((each) => each.version !== version || each.line !== line);
  const written = all.filter((each) => each.comment.trim());
  return {
    artifact_id,
    written,
    lines: all
      .filter((each) => each.version === version)
      .map((each) => each.line)
      .toSorted(),
    on: (line: number) => all.find((each) => each.version === version && each.line === line),
    start: (line: number, quote: string) => setAll([...all, { version, line, quote, comment: "" }]),
    write: (comment: Comment) => setAll([...without(comment), comment]),
    remove: (comment: Comment) => setAll(without(comment)),
    clear: () => setAll(null),
    /** A comment on an earlier version has lost its line, so it goes along with its quote. */
    request(feedback: string) {
      const earlier = written.filter((each) => each.version !== version);
      const remarks = earlier.map(({ quote, comment }) => `On “${quote}”: ${comment}`);
      return {
        feedback: [feedback, ...remarks].join("\n\n").trim(),
        inline_comments: written
          .filter((each) => each.version === version)
          .map(({ line, comment }) => ({ line, comment }))
          .toSorted((a, b) => a.line - b.line),
      };
    },
  };
}
