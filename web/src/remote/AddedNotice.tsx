import { ArrowDownToLine, ListPlus } from "lucide-react";
import { useLocation } from "wouter";
import type { Artifact } from "../api/queries";
import { useAction } from "../api/useAction";
import { createDocument } from "../api/work";
import { ownChange } from "../documents/seen";
import { to } from "../shell/paths";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { toast } from "../ui/toasts";
import { count } from "../ui/words";
import { liveItems } from "./labels";

const NAMED = 8;

/** Issues that someone has put under this backlog's epics in Jira. */
export function AddedNotice({ artifact }: { artifact: Artifact }) {
  const [, navigate] = useLocation();
  const epics = liveItems(artifact).filter((each) => each.remote?.added.length);
  const added = epics.flatMap((each) => each.remote?.added ?? []);
  const bringIn = useAction(
    async () => {
      const keys = [...epics.map((each) => each.external_id), ...added];
      const url = `key in (${keys.map((key) => `"${key}"`).join(", ")}) ORDER BY Rank ASC`;
      const body = { url, artifact_type: "user_stories", publish_target: "jira" } as const;
      const { project_id } = artifact;
      return ownChange(await createDocument({ project_id }, body, crypto.randomUUID()));
    },
    {
      done(joined) {
        toast(`They are in version ${joined.version}, ready for review.`);
        navigate(to.document(joined));
      },
    },
  );
  if (added.length === 0 || artifact.artifact_type !== "user_stories") return null;
  const more = added.length > NAMED ? ` and ${added.length - NAMED} more` : "";
  return (
    <Notice
      icon={ListPlus}
      title={`${count(added.length, "issue")} ${added.length > 1 ? "were" : "was"} added in Jira`}
      actions={
        artifact.allowed.includes("edit") && (
          <Button
            small
            icon={ArrowDownToLine}
            busy={bringIn.isPending}
            onClick={() => bringIn.mutate()}
          >
            Add to this document
          </Button>
        )
      }
    >
      <p>{`Under its epics, but not in its text: ${added.slice(0, NAMED).join(", ")}${more}.`}</p>
    </Notice>
  );
}
