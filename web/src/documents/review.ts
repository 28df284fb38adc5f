import { api, read, type Schemas } from "../api/client";
import { type Artifact, ofArtifact } from "../api/queries";
import { ownChange } from "./seen";

export function review({ artifact_id, version }: Artifact, verdict: Schemas["Verdict"]) {
  const request = { ...ofArtifact(artifact_id), body: { ...verdict, version } };
  return read(api.POST("/api/artifacts/{artifact_id}/review", request)).then(ownChange);
}

export function tickFeedback(
  { artifact_id }: Artifact,
  { review_id }: Schemas["Review"],
  done: boolean,
) {
  const request = { params: { path: { artifact_id, number: review_id } }, body: { done } };
  return read(api.PUT("/api/artifacts/{artifact_id}/feedback/{number}", request));
}

export function restoreVersion({ artifact_id, version }: Artifact, number: number) {
  const request = { params: { path: { artifact_id, number } }, body: { version } };
  const path = "/api/artifacts/{artifact_id}/versions/{number}/restore";
  return read(api.POST(path, request)).then(ownChange);
}
