import { useQuery } from "@tanstack/react-query";
import type { Decision } from "../api/queries";
import { Warnings } from "../ui/Notice";
import { impactOf, useDependants } from "./queries";

export function WillGoStale({ decision }: { decision: Decision }) {
  const resting = useQuery(impactOf(decision.decision_id)).data?.items ?? [];
  const dependants = useDependants(decision.decision_id);
  const lines = resting.map(({ title, publications }) => {
    const keys = publications.flatMap((each) =>
      each.external_id ? [each.kind === "page" ? "its Confluence page" : each.external_id] : [],
    );
    return keys.length ? `${title}, and ${keys.join(", ")}` : title;
  });
  for (const { ref, summary, link } of dependants) {
    if (link === "recorded") lines.push(`${ref}: ${summary}`);
  }
  return <Warnings title={`These rest on ${decision.ref} and will need a look`} lines={lines} />;
}
