import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import { api, read } from "../api/client";
import { awaited } from "../api/jobs";
import { type Artifact, ofArtifact } from "../api/queries";
import { refresh } from "../api/refresh";

// Coming back to the window checks again, unless the last check was this recent.
const FRESH_MS = 20_000;

/** Checks the page or issues on opening the document, after a publish, and on coming back to it. */
export function useSync({ artifact_id, publications, status }: Artifact) {
  const sync = useMutation({
    mutationFn: async () =>
      awaited<Artifact>(
        await read(api.POST("/api/artifacts/{artifact_id}/sync", ofArtifact(artifact_id))),
      ),
    onSuccess: () => refresh(["documents"]),
  });
  const possible = status !== "publishing" && publications.some((each) => each.external_id);
  const check = useEffectEvent((unlessWithin: number) => {
    if (!sync.isPending && Date.now() - sync.submittedAt >= unlessWithin) sync.mutate();
  });
  useEffect(() => {
    if (!possible) return;
    const onFocus = () => check(FRESH_MS);
    check(0);
    addEventListener("focus", onFocus);
    return () => removeEventListener("focus", onFocus);
  }, [possible]);
  return possible ? sync : undefined;
}

export type Sync = ReturnType<typeof useSync>;
