import type { Schemas } from "../../api/client";

/** One document in a trace. */
export type Impact = Schemas["Impact"] & {
  /** The decision that its pages or issues rest on, if its current version rests on another. */
  live_on?: string;
};

/**
 * A document comes under several decisions of one chain when it still holds after a change, or
 * was refreshed and not yet published again. Its current version leads, with all that is live.
 */
export function byDocument(impacts: Impact[]): Impact[] {
  const documents = new Map<string, Impact[]>();
  for (const each of impacts)
    documents.set(each.artifact_id, [...(documents.get(each.artifact_id) ?? []), each]);
  return [...documents.values()].map((all) => {
    const lead = all.reduce((first, each) => (first.only_live && !each.only_live ? each : first));
    const widest = all.reduce((most, each) =>
      each.publications.length > most.publications.length ? each : most,
    );
    const items = new Map(all.flatMap((each) => each.publications).map((x) => [x.item_id, x]));
    const behind = all.find((each) => each.only_live && each.decision_id !== lead.decision_id);
    return {
      ...lead,
      stale: all.some((each) => each.stale),
      publications: [...items.values()],
      progress: widest.progress,
      live_on: lead.only_live ? undefined : behind?.decision_id,
    };
  });
}
