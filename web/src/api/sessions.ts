import { api, once, read, type Schemas } from "./client";

export const openSession = (body: Schemas["NewSession"], key: string) =>
  read(api.POST("/api/sessions", { body, params: { header: once(key) } }));

/** The path and key of a request that creates something in a session. */
export const inSession = (session_id: string, key: string) => ({
  path: { session_id },
  header: once(key),
});

export const sendMessage = (sessionId: string, body: Schemas["NewMessage"], key: string) =>
  read(
    api.POST("/api/sessions/{session_id}/messages", { params: inSession(sessionId, key), body }),
  );
