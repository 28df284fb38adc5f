/** Keeps the screen current after a change by the PM, by another tab or by a teammate. */
import { type Query, useQuery } from "@tanstack/react-query";
import { cache } from "./cache";
import { type Area, EVERYTHING, shows, WATCHED } from "./changes";
import { api, read, type Schemas } from "./client";
import { pace } from "./pace";

const otherTabs = new BroadcastChannel("whyledger.changed");
otherTabs.onmessage = async ({ data }) => reread(await withNews(data ?? EVERYTHING));

let known: Schemas["Activity"] | undefined;

/** What has changed on the server since it was last asked. */
async function news(): Promise<readonly Area[]> {
  const now = await read(api.GET("/api/activity"));
  const before = known ?? now;
  known = now;
  return WATCHED.filter((area) => before[area] !== now[area]);
}

async function reread(areas: readonly Area[], but?: string) {
  const predicate = ({ queryKey: [name] }: Query) => name !== but && shows(name, areas);
  // A first read is not started again, and may have begun before the change.
  const begun = cache
    .getQueryCache()
    .findAll({ predicate, fetchStatus: "fetching" })
    .filter(({ state }) => state.data === undefined);
  await cache.invalidateQueries({ predicate });
  await cache.invalidateQueries({ predicate: (each) => begun.includes(each) });
}

/** The server is asked first, so that the next poll does not find this same change. */
const withNews = async (areas: readonly Area[]) => [...areas, ...(await news().catch(() => []))];

/** Reads again, in every tab, what shows these areas. */
export async function refresh(areas: readonly Area[] = EVERYTHING) {
  otherTabs.postMessage(areas);
  return reread(await withNews(areas));
}

/** After a chat's turn, which may have been any command. The server says what else it changed. */
export const refreshBesideChat = async () => reread(await withNews(["sessions"]), "events");

/** The one poll for others' changes. Nothing is read before its first answer, or one could be missed. */
export function useTeammatesChanges() {
  const { isPending, refetch } = useQuery({
    queryKey: ["activity"],
    async queryFn() {
      reread(await news());
      return null;
    },
    staleTime: 0,
    refetchInterval: () => 2 * pace(false),
  });
  return { isWatching: !isPending, look: () => refetch({ cancelRefetch: false }) };
}
