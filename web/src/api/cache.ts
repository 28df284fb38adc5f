import { QueryClient } from "@tanstack/react-query";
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
