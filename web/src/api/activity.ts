import { useQuery } from "@tanstack/react-query";
import { cache } from "./cache";
import { api, read } from "./client";
import { pace } from "./pace";

const KEY = "activity";

/** Reads the screen again when anything in the reader's projects has changed, by anyone. */
export function useTeammatesChanges() {
  useQuery({
    queryKey: [KEY],
    async queryFn() {
      const { fingerprint } = await read(api.GET("/api/activity"));
      const before = cache.getQueryData([KEY]);
      if (before && before !== fingerprint) {
        cache.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== KEY });
      }
      return fingerprint;
    },
    refetchInterval: () => 2 * pace(false),
    notifyOnChangeProps: [],
  });
}
