/** Decisions, questions and documents are the project's, whether or not a chat made them. */
import { api, once, read, type Schemas } from "./client";
import { awaited } from "./jobs";
import { inSession } from "./sessions";

/** Where the PM is: a project, or one of their sessions in it. */
export type Place = { project_id: string; session_id?: string };

const keyed = (key: string) => ({ header: once(key) });

/** The `#words` that begin a text are its tags, as in a command. A number, as in `#1`, is none. */
export function tagged(typed: string): { tags: string[]; text: string } {
  const [all, tag] = /^\s*#([\p{L}\p{N}_][^\s#,;:]*)[,;:]?/u.exec(typed) ?? [];
  if (!all || !tag || !/[\p{L}_]/u.test(tag)) return { tags: [], text: typed.trim() };
  const rest = tagged(typed.slice(all.length));
  return { ...rest, tags: [tag, ...rest.tags] };
}

export const recordDecision = (
  { project_id: project, session_id }: Place,
  body: Schemas["NewDecision"],
  key: string,
) =>
  read(
    session_id
      ? api.POST("/api/sessions/{session_id}/decisions", {
          params: inSession(session_id, key),
          body,
        })
      : api.POST("/api/decisions", { params: keyed(key), body: { ...body, project } }),
  );

export const createDocument = (
  { project_id: project, session_id }: Place,
  body: Schemas["NewArtifact"],
  key: string,
) =>
  read(
    session_id
      ? api.POST("/api/sessions/{session_id}/artifacts", {
          params: inSession(session_id, key),
          body,
        })
      : api.POST("/api/artifacts", { params: keyed(key), body: { ...body, project } }),
  ).then((answer) => awaited<Schemas["Artifact"]>(answer));

export const askQuestion = (
  { project_id: project, session_id }: Place,
  text: string,
  key: string,
) =>
  read(
    session_id
      ? api.POST("/api/sessions/{session_id}/questions", {
          params: inSession(session_id, key),
          body: tagged(text),
        })
      : api.POST("/api/questions", { params: keyed(key), body: { ...tagged(text), project } }),
  );

export const resolveQuestion = (
  { session_id }: Place,
  question_id: string,
  body: Schemas["Resolution"],
  key: string,
) =>
  read(
    session_id
      ? api.POST("/api/sessions/{session_id}/questions/{question_id}/resolve", {
          params: { path: { session_id, question_id }, ...keyed(key) },
          body,
        })
      : api.POST("/api/questions/{question_id}/resolve", {
          params: { path: { question_id }, ...keyed(key) },
          body,
        }),
  );

export const createProject = (name: string, key: string) =>
  read(api.POST("/api/projects", { params: keyed(key), body: { name } }));
