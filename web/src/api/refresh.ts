/** Keeps the screen current after a change by the PM, by another tab or by a teammate. */
import { useQuery } from "@tanstack/react-query";
import { cache } from "./cache";
import { type Area, EVERYTHING, OTHER_WORK, shows } from "./changes";
import { api, read, type Schemas } from "./client";
import { pace } from "./pace";

const otherTabs = new BroadcastChannel("whyledger.changed");
otherTabs.onmessage = ({ data }) => reread(data ?? EVERYTHING);

let known: Schemas["Activity"] | undefined;

/** What has changed on the server since it was last asked. */
async function news(): Promise<readonly Area[]> {
  const now = await read(api.GET("/api/activity"));
  const before = known ?? now;
  known = now;
  if (before.decisions !== now.decisions) return [...OTHER_WORK, "decisions"];
  return before.fingerprint === now.fingerprint ? [] : OTHER_WORK;
}

const reread = (areas: readonly Area[], but?: string) =>
  cache.invalidateQueries({
    predicate: ({ queryKey: [name] }) => name !== but && shows(name, areas),
  });

/** The server is asked first, so that the next poll does not find this same change. */
const withNews = async (areas: readonly Area[]) => [...areas, ...(await news().catch(() => []))];

/** Reads again, in every tab, what shows these areas. */
export async function refresh(areas: readonly Area[] = EVERYTHING) {
  otherTabs.postMessage(areas);
  return reread(await withNews(areas));
}

/** After a chat's turn, which may have been any command. The server says if a decision changed. */
export const refreshBesideChat = async () => reread(await withNews(OTHER_WORK), "events");

export function useTeammatesChanges() {
  useQuery({
    queryKey: ["activity"],
    async queryFn() {
      reread(await news());
      return null;
    },
    refetchInterval: () => 2 * pace(false),
    notifyOnChangeProps: [],
  });
}
