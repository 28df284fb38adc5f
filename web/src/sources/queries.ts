import { useQuery } from "@tanstack/react-query";
import { api, read, readAll, type Schemas } from "../api/client";

export type Source = Schemas["Source"];
export type Turn = Schemas["SourceTurn"];

export const ofSource = (source_id: string) => ({ params: { path: { source_id } } });

export const useSources = (project: string) =>
  useQuery({
    queryKey: ["sources", project],
    queryFn: () =>
      readAll((page) => api.GET("/api/sources", { params: { query: { ...page, project } } })),
  });

export const useSource = (id: string) =>
  useQuery({
    queryKey: ["source", id],
    queryFn: () => read(api.GET("/api/sources/{source_id}", ofSource(id))),
  });

export const useSourceVersions = ({ source_id }: Source) =>
  useQuery({
    queryKey: ["source versions", source_id],
    queryFn: () => read(api.GET("/api/sources/{source_id}/versions", ofSource(source_id))),
    select: ({ items }) => items,
  });

/** A long meeting is not read again at every change to the project, only at a change to itself. */
export const useTurns = (source: Source, version: number) =>
  useQuery({
    queryKey: ["source turns", version, source],
    queryFn: () =>
      readAll(({ cursor }) =>
        api.GET("/api/sources/{source_id}/turns", {
          params: {
            path: { source_id: source.source_id },
            query: { cursor, version, limit: 5000 },
          },
        }),
      ),
    staleTime: "static",
    gcTime: 0,
  });

export const restoreVersion = (source_id: string, number: number) =>
  read(
    api.POST("/api/sources/{source_id}/versions/{number}/restore", {
      params: { path: { source_id, number } },
    }),
  );
