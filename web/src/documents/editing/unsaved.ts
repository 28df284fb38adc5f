import type { Artifact } from "../../api/queries";
import { useStoredDraft } from "../../ui/drafts";

/** What is in the editor, and the version that it started from. The brief has no title. */
export type Text = { title?: string; content: string; version: number };

export const draftName = ({ artifact_id }: Artifact) => `edit.${artifact_id}`;

export const unixLines = (text: string) => text.replace(/\r\n?/g, "\n");

export const differs = (text: Text, { title, content }: Text) =>
  text.title !== title || unixLines(text.content) !== unixLines(content);

/** Finds, when asked, where this browser holds edits of the document that were never saved. */
export function useUnsavedEdits(artifact: Artifact) {
  const draft = useStoredDraft<Text>(draftName(artifact));
  return () => {
    const own = draft.load();
    if (own && differs(own, artifact)) return "here";
    return draft.inAnyTab().some((each) => differs(each, artifact)) ? "elsewhere" : null;
  };
}
