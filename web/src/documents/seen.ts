import { useState } from "react";
import { type Artifact, isBusy } from "../api/queries";

/** By document, the latest version that the PM made or asked for in this tab. */
const own = new Map<string, number>();

const expected = (artifact: Artifact) =>
  artifact.version + Number(isBusy(artifact) && artifact.status !== "publishing");

/** Takes the answer to a change, so that the version it leads to does not count as unseen. */
export function ownChange(artifact: Artifact) {
  own.set(artifact.artifact_id, expected(artifact));
  return artifact;
}

/** The version that the PM knows. The text on screen is later if it was saved elsewhere. */
export function useSeenVersion(artifact: Artifact) {
  const [opened, setOpened] = useState(artifact.version);
  // A writer at work is shown, so its version comes as no surprise.
  if (expected(artifact) > Math.max(artifact.version, opened)) setOpened(expected(artifact));
  return Math.max(opened, own.get(artifact.artifact_id) ?? 0);
}
