import { ArrowDownToLine } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, read, refusal } from "../api/client";
import { awaited } from "../api/jobs";
import type { Artifact } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { TARGETS } from "../documents/labels";
import { ownChange } from "../documents/seen";
import { to } from "../shell/paths";
import { Button } from "../ui/Button";
import { toast } from "../ui/toasts";
import { type Conflict, ConflictsDialog, type Take } from "./ConflictsDialog";

type Props = { artifact: Artifact; primary?: boolean };
/** The version that the conflicts were found in. */
type Asked = { version: number; conflicts: Conflict[] };

export function PullButton({ artifact, primary }: Props) {
  const [, navigate] = useLocation();
  const [asked, setAsked] = useState<Asked>();
  const site = TARGETS[artifact.publish_target];
  const pull = useAction(
    async ({ version, take }: { version: number; take: Take }) => {
      const request = {
        params: { path: { artifact_id: artifact.artifact_id } },
        body: { version, take },
      };
      try {
        const answer = await read(api.POST("/api/artifacts/{artifact_id}/pull", request));
        const pulled = ownChange(await awaited<Artifact>(answer));
        setAsked(undefined);
        return pulled;
      } catch (error) {
        const found = refusal<Asked>(error, "merge_conflict");
        if (found) setAsked({ version, conflicts: found.conflicts });
        else if (!asked && error instanceof Error) toast(error.message, "danger");
        throw error;
      }
    },
    {
      showsError: true,
      done(pulled, { version }) {
        if (pulled.version === version) return toast(`${site} has nothing new for the text.`);
        toast(`The edits from ${site} are in version ${pulled.version}, ready for review.`);
        navigate(to.document(pulled));
      },
    },
  );
  if (!useCan("editor")) return null;
  const error = refusal(pull.error, "merge_conflict") ? null : pull.error;
  return (
    <>
      <Button
        small
        kind={primary ? "primary" : "plain"}
        icon={ArrowDownToLine}
        busy={pull.isPending}
        onClick={() => pull.mutate({ version: artifact.version, take: {} })}
      >
        Pull their edits
      </Button>
      {asked && (
        <ConflictsDialog
          site={site}
          conflicts={asked.conflicts}
          action={{ isPending: pull.isPending, error }}
          onSubmit={(take) => pull.mutate({ version: asked.version, take })}
          onClose={() => setAsked(undefined)}
        />
      )}
    </>
  );
}
