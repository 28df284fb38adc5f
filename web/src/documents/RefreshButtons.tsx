import { RefreshCw } from "lucide-react";
import { api, read } from "../api/client";
import { type ArtifactSummary, ofArtifact } from "../api/queries";
import { useAction } from "../api/useAction";
import { Button, firstClick } from "../ui/Button";
import { ownChange } from "./seen";

type Props = {
  artifact: ArtifactSummary;
  /** The decisions that are on screen. “It still holds” covers only these. */
  shown: { decision_id: string; version?: number; changed_in?: number }[];
};

/** The two answers to a changed decision. */
export function RefreshButtons({ artifact: { artifact_id, version, allowed }, shown }: Props) {
  const seen = {
    decision_ids: shown.map((each) => each.decision_id),
    versions: Object.fromEntries(
      shown.flatMap((x) => (x.version ? [[x.decision_id, x.version]] : [])),
    ),
    changed_in: Math.max(0, ...shown.map((each) => each.changed_in ?? 0)),
  };
  const refresh = useAction((action: "revise" | "keep") => {
    const body = { action, version, ...(action === "keep" && seen) };
    const request = { ...ofArtifact(artifact_id), body };
    return read(api.POST("/api/artifacts/{artifact_id}/refresh", request)).then(ownChange);
  });
  const doing = refresh.isPending && refresh.variables;
  return (
    allowed.includes("edit") && (
      <>
        <Button
          small
          icon={RefreshCw}
          busy={doing === "revise"}
          onClick={() => refresh.mutate("revise")}
        >
          Refresh
        </Button>
        {shown.length > 0 && (
          <Button
            small
            kind="quiet"
            busy={doing === "keep"}
            onClick={firstClick(() => refresh.mutate("keep"))}
          >
            It still holds
          </Button>
        )}
      </>
    )
  );
}
