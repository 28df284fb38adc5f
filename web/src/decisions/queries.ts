import { queryOptions, useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { api, read, readAll, refusal, type Schemas } from "../api/client";
import { useDecisions } from "../api/decisionCopy";
import { type Decision, ofDecision, ofProject } from "../api/queries";

export type Dependant = Schemas["Dependant"];
export type Pair = Schemas["Pair"];

/** The references of the decisions that wait for the PM, by what they wait for. */
export const useAttention = (project: string) =>
  useQuery({
    queryKey: ["attention", project],
    queryFn: () =>
      read(api.GET("/api/projects/{project_id}/attention", ofProject(project, undefined))),
  });

/** The decisions that rest on a change, and have not been kept, changed or retracted since. */
export const unansweredIn = (project: string, which: { after: string } | { decision_id: string }) =>
  queryOptions({
    queryKey: ["unanswered", project, which],
    queryFn: () =>
      readAll((page) =>
        api.GET("/api/projects/{project_id}/dependants", ofProject(project, { ...page, ...which })),
      ),
  });

/** The open conflicts in which a decision is the older one. */
export const useLaterRivals = ({ project_id, decision_id: older, ref }: Decision) => {
  const hasAny = !!useAttention(project_id).data?.conflict.includes(ref);
  const { data } = useQuery({
    queryKey: ["conflicts", older],
    queryFn: () =>
      readAll((page) =>
        api.GET("/api/projects/{project_id}/conflicts", ofProject(project_id, { ...page, older })),
      ),
    enabled: hasAny,
  });
  return (hasAny && data) || [];
};

export const useDependants = (id: string) =>
  useQuery({
    queryKey: ["dependants", id],
    queryFn: () => read(api.GET("/api/decisions/{decision_id}/dependants", ofDecision(id))),
  }).data?.items ?? [];

export const readImpact = (id: string) =>
  read(api.GET("/api/decisions/{decision_id}/impact", ofDecision(id)));

export const impactOf = (id: string) =>
  queryOptions({ queryKey: ["impact", id], queryFn: () => readImpact(id) });

export const useComparison = (id: string) =>
  useQuery({
    queryKey: ["comparison", id],
    queryFn: () => read(api.GET("/api/decisions/{decision_id}/comparison", ofDecision(id))),
  }).data;

/** The tags of a project's decisions, the most used first. */
export function useTags(project: string) {
  const decisions = useDecisions(project).data ?? [];
  const uses = new Map<string, number>();
  for (const tag of decisions.flatMap((each) => each.tags)) {
    uses.set(tag, (uses.get(tag) ?? 0) + 1);
  }
  return [...uses].toSorted((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])).map(([tag]) => tag);
}

export const amend = ({ decision_id, version }: Decision, fields: Schemas["SeenAmendment"]) =>
  read(
    api.POST("/api/decisions/{decision_id}/amend", {
      ...ofDecision(decision_id),
      body: { version, ...fields },
    }),
  );

export const keep = ({ decision_id }: Decision, body: Schemas["Keep"]) =>
  read(api.POST("/api/decisions/{decision_id}/keep", { ...ofDecision(decision_id), body }));

/** Sends the version on which a dialog was opened. Once told of a later one, the PM may go on. */
export function useSeenVersion(decision?: Decision) {
  const seen = useRef<Record<string, number>>({});
  const id = decision?.decision_id ?? "";
  if (decision) seen.current[id] ??= decision.version;
  return <T>(send: (version?: number) => Promise<T>) =>
    send(seen.current[id]).catch((error) => {
      const conflict = refusal<{ current_version: number }>(error, "wrong_version");
      if (conflict) seen.current[id] = conflict.current_version;
      throw error;
    });
}

/** The decision's latest step of these kinds. */
export const useLastStep = ({ decision_id, version, status }: Decision, ...actions: string[]) =>
  useQuery({
    queryKey: ["log", decision_id, version, status],
    queryFn: () => read(api.GET("/api/decisions/{decision_id}/log", ofDecision(decision_id))),
  }).data?.items.findLast((each) => actions.includes(each.action));
