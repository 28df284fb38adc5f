import { useQuery } from "@tanstack/react-query";
import { api, read, readAll, type Schemas } from "./client";
import { pace } from "./pace";

export type Project = Schemas["Project"];
export type Session = Schemas["SessionView"];
export type Decision = Schemas["Decision"];
export type Artifact = Schemas["Artifact"];
export type ArtifactSummary = Schemas["ArtifactSummary"];

export const ofProject = <Query>(project_id: string, query: Query) => ({
  params: { path: { project_id }, query },
});
export const ofSession = (session_id: string) => ({ params: { path: { session_id } } });
export const ofDecision = (decision_id: string) => ({ params: { path: { decision_id } } });
export const ofArtifact = (artifact_id: string) => ({ params: { path: { artifact_id } } });

/** Whether a writer or the publisher is at work on it. */
export const isBusy = ({ status, error }: { status: string; error?: string | null }) =>
  ["revision_requested", "revising", "publishing"].includes(status) ||
  (status === "draft" && !error);

export const useAbout = () =>
  useQuery({
    queryKey: ["about"],
    queryFn: () => read(api.GET("/api/about")),
    staleTime: Infinity,
  });

export const useProjects = () =>
  useQuery({
    queryKey: ["projects"],
    queryFn: () => readAll((query) => api.GET("/api/projects", { params: { query } })),
  });

export const readSessions = (project: string) =>
  readAll((page) => api.GET("/api/sessions", { params: { query: { ...page, project } } }));

export const useSessions = (project: string) =>
  useQuery({ queryKey: ["sessions", project], queryFn: () => readSessions(project) });

export const useRecentSessions = () =>
  useQuery({
    queryKey: ["recent sessions"],
    queryFn: () => read(api.GET("/api/sessions", { params: { query: { limit: 50 } } })),
    select: ({ items }) => items.toSorted((a, b) => b.updated_at.localeCompare(a.updated_at)),
  });

export const useSession = (id = "") =>
  useQuery({
    queryKey: ["session", id],
    queryFn: () =>
      read(
        api.GET("/api/sessions/{session_id}", {
          params: { path: { session_id: id }, query: { project_work: false } },
        }),
      ),
    enabled: !!id,
    // The server does not tell of a session that another client has changed.
    refetchInterval: () => 10 * pace(false),
  });

/** Every decision of the project, past ones too, as they are now or as they were at a time. */
export const readDecisions = (project: string, as_of?: string) =>
  readAll((page) =>
    api.GET("/api/decisions", {
      params: { query: { ...page, limit: 500, project, as_of, include: "superseded" } },
    }),
  );

export const usePastDecisions = (project: string, asOf?: string) =>
  useQuery({
    queryKey: ["past decisions", project, asOf],
    queryFn: () => readDecisions(project, asOf),
    enabled: !!asOf,
  });

/** One decision as it is now, with its links, its source and the questions that it answers. */
export const useDecision = (id = "", held?: Decision) =>
  useQuery({
    queryKey: ["decision", id],
    queryFn: () => read(api.GET("/api/decisions/{decision_id}", ofDecision(id))),
    enabled: !!id,
    placeholderData: held,
  });

export const readQuestions = (project: string) =>
  readAll((page) => api.GET("/api/questions", { params: { query: { project, ...page } } }));

export const useQuestions = (project: string) =>
  useQuery({
    queryKey: ["questions", project],
    queryFn: () => readQuestions(project),
  });

export const readArtifacts = (project: string) =>
  readAll((page) => api.GET("/api/artifacts", { params: { query: { ...page, project } } }));

export const useArtifacts = (project: string) =>
  useQuery({
    queryKey: ["artifacts", project],
    queryFn: () => readArtifacts(project),
    refetchInterval: ({ state }) => !!state.data?.some(isBusy) && 3 * pace(true),
  });

export const useArtifact = (id = "") =>
  useQuery({
    queryKey: ["artifact", id],
    queryFn: () => read(api.GET("/api/artifacts/{artifact_id}", ofArtifact(id))),
    enabled: !!id,
    refetchInterval: ({ state }) => !!state.data && isBusy(state.data) && 2 * pace(true),
  });

export const useVersion = (artifact_id: string, number: number) =>
  useQuery({
    queryKey: ["version", artifact_id, number],
    queryFn: () =>
      read(
        api.GET("/api/artifacts/{artifact_id}/versions/{number}", {
          params: { path: { artifact_id, number } },
        }),
      ),
    enabled: number > 0,
    staleTime: "static",
  });
