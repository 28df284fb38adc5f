import { refusal } from "../api/client";
import { Notice } from "../ui/Notice";
import { count } from "../ui/words";

/** What the server says an erasure would take. */
export type Work = {
  decisions: { ref: string; summary: string }[];
  questions: { ref: string; text: string }[];
  artifacts: { artifact_id: string; title: string }[];
};
export type Erase = (confirm: boolean) => Promise<unknown>;

/** Asks to erase without confirming. Null if nothing needed confirming, so that it is done. */
export const tryErasing = (erase: Erase): Promise<Work | null> =>
  erase(false).then(
    () => null,
    (error) => {
      const work = refusal<Work>(error, "confirmation_needed");
      if (!work) throw error;
      return work;
    },
  );

/** Erases only if the PM has seen all that goes. Otherwise gives the list to show them. */
export async function eraseIfSeen(erase: Erase, seen?: Work | null): Promise<Work | null> {
  const work = await tryErasing(erase);
  if (!work || JSON.stringify(work) !== JSON.stringify(seen)) return work;
  await erase(true);
  return null;
}

export function WorkList({ work: { decisions, questions, artifacts } }: { work: Work }) {
  const groups = [
    ["decision", decisions.map((each) => `${each.ref}: ${each.summary}`)],
    ["question", questions.map((each) => `${each.ref}: ${each.text}`)],
    ["document", artifacts.map((each) => each.title)],
  ] as const;
  const going = groups.filter(([, lines]) => lines.length > 0);
  return (
    going.length > 0 && (
      <Notice tone="danger" role="alert" title="These go with it">
        {going.map(([noun, lines]) => (
          <div key={noun}>
            <small>{count(lines.length, noun)}</small>
            <ul>
              {lines.map((line, at) => (
                <li key={at}>{line}</li>
              ))}
            </ul>
          </div>
        ))}
      </Notice>
    )
  );
}
