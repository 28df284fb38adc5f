import { useQuery } from "@tanstack/react-query";
import { api, once, read, readAll, type Schemas } from "../api/client";
import { type Artifact, ofArtifact } from "../api/queries";

export type Thread = Schemas["Thread"];

const NONE: Thread[] = [];

export const useReviewers = ({ artifact_id, updated_at }: Artifact) =>
  useQuery({
    queryKey: ["reviewers", artifact_id, updated_at],
    queryFn: () => read(api.GET("/api/artifacts/{artifact_id}/reviewers", ofArtifact(artifact_id))),
    placeholderData: (before) => before,
  }).data;

export const useThreads = ({ artifact_id, version }: Artifact) =>
  useQuery({
    queryKey: ["threads", artifact_id, version],
    queryFn: () =>
      readAll((query) =>
        api.GET("/api/artifacts/{artifact_id}/threads", {
          params: { path: { artifact_id }, query },
        }),
      ),
    placeholderData: (before) => before,
  }).data ?? NONE;

export const isOpen = (thread: Thread) => !thread.resolved_by;

export const startThread = (artifact_id: string, body: Schemas["NewThread"], key: string) =>
  read(
    api.POST("/api/artifacts/{artifact_id}/threads", {
      params: { path: { artifact_id }, header: once(key) },
      body,
    }),
  );
