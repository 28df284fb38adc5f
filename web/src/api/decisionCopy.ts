/** The page holds a project's decisions, to cite and search them, and reads only what changes. */
import { skipToken, useQuery } from "@tanstack/react-query";
import { cache } from "./cache";
import { api, read } from "./client";
import { merged } from "./merged";
import { type Decision, ofProject } from "./queries";

type Copy = { decisions: Decision[]; change?: number };

const FIRST_PAGE = 100;
const LATER_PAGES = 500;

async function caughtUp(project: string): Promise<Copy> {
  const held = cache.getQueryData<Copy>(["decisions", project]);
  const page = (limit: number, cursor?: string) =>
    read(
      api.GET(
        "/api/projects/{project_id}/decisions",
        ofProject(project, { after: held?.change, limit, cursor }),
      ),
    );
  let { items, next, change } = await page(FIRST_PAGE);
  if (!held) cache.setQueryData(["newest decisions", project], merged([], items));
  while (next) {
    const more = await page(LATER_PAGES, next);
    items = [...items, ...more.items];
    next = more.next;
  }
  return { change, decisions: merged(held?.decisions ?? [], items) };
}

const decisionsOf = (copy: Copy) => copy.decisions;

/** Every decision of the project, past ones too, oldest first. */
export const useDecisions = (project: string) =>
  useQuery({
    queryKey: ["decisions", project],
    queryFn: () => caughtUp(project),
    select: decisionsOf,
    structuralSharing: false,
    gcTime: Infinity,
  });

/** The first that came, for a list to show while the rest are on their way. */
export const useNewestDecisions = (project: string) =>
  useQuery<Decision[]>({ queryKey: ["newest decisions", project], queryFn: skipToken }).data;
