import { useQuery } from "@tanstack/react-query";
import { api, read, readAll, type Schemas } from "../api/client";

export type Proposal = Schemas["Proposal"];
export type Status = Proposal["status"];

const dateOf = (proposal: Proposal) => Date.parse(proposal.decided_at ?? "") || Date.now();

/** In the order in which they would be recorded. A model goes on finding them for a while. */
export const useProposals = (project: string, status: Status = "open") =>
  useQuery({
    queryKey: ["proposals", project, status],
    queryFn: async () => {
      const found = await readAll((page) =>
        api.GET("/api/proposals", { params: { query: { ...page, limit: 500, project, status } } }),
      );
      const dated = found.filter((each) => each.decided_at);
      return [
        ...dated.toSorted((a, b) => dateOf(a) - dateOf(b)),
        ...found.filter((each) => !each.decided_at),
      ];
    },
  });

export const useProposalCount = (project: string, source_id?: string) =>
  useQuery({
    queryKey: ["proposal count", project, source_id],
    queryFn: () =>
      read(api.GET("/api/proposals", { params: { query: { project, source_id, limit: 1 } } })),
  }).data?.total;

export const dissentText = (dissent: Schemas["Dissent"][]) =>
  dissent.map(({ speaker, quote }) => `${speaker ? `${speaker}: ` : ""}“${quote}”`).join("\n");
