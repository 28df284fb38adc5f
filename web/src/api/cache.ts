import { QueryClient } from "@tanstack/react-query";
import { FOLLOWED } from "./changes";
import { isPassing } from "./client";

export const cache = new QueryClient({
  defaultOptions: {
    // A laptop's server is there even when the browser reports no network.
    queries: {
      networkMode: "always",
      staleTime: 2000,
      retry: (_, error) => isPassing(error),
      retryDelay: (failures) => Math.min(500 * 2 ** failures, 5000),
    },
    mutations: { networkMode: "always" },
  },
});

// Not for ever: a new day makes a decision due, and a scheduled check finds edits in Atlassian.
for (const name of FOLLOWED) cache.setQueryDefaults([name], { staleTime: 5 * 60_000 });
