import { Explained } from "../ui/Explained";
import "./remote.css";
import { Archive, PencilLine, RefreshCw, Trash2 } from "lucide-react";
import { refusal } from "../api/client";
import type { Artifact } from "../api/queries";
import { useCan } from "../api/role";
import { TARGETS } from "../documents/labels";
import { PullButton } from "../pull/PullButton";
import { to } from "../shell/paths";
import { Button, LinkButton } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { Outside } from "../ui/Outside";
import { count, When } from "../ui/words";
import { AddedNotice } from "./AddedNotice";
import { documentChangeOf, itemsThatAre, liveItems, type Publication } from "./labels";
import type { Sync } from "./useSync";

const NAMED = 8;

type Props = { artifact: Artifact; sync: Sync };

/** What has become of the page or the issues since they were sent, and when that was checked. */
export function RemoteNotices({ artifact, sync }: Props) {
  const mayPublish = useCan("editor") && ["published", "approved"].includes(artifact.status);
  const items = liveItems(artifact);
  if (!sync || items.length === 0) return null;
  const site = TARGETS[artifact.publish_target];
  const isPage = artifact.publish_target === "confluence";
  const [edited, archived, gone] = (["edited", "archived", "gone"] as const).map((state) =>
    itemsThatAre(artifact, state),
  ) as [Publication[], Publication[], Publication[]];
  const subject = (some: Publication[]) =>
    isPage ? "The page was" : `${count(some.length, "issue")} ${some.length > 1 ? "were" : "was"}`;
  const isElsewhere = refusal(sync.error, "other_site");
  const stored = items.find((each) => each.remote?.error)?.remote?.error;
  const failure = (!isElsewhere && sync.error?.message) || stored;
  const [checkedAt] = items.flatMap((each) => each.remote?.checked_at ?? []).toSorted();
  const isSame = !failure && !documentChangeOf(artifact) && checkedAt;
  const toPublishing = mayPublish && (
    <LinkButton small href={to.document(artifact, "publish")}>
      Publish again
    </LinkButton>
  );
  return (
    <section className="stack" aria-label={`In ${site}`}>
      {edited.length > 0 && (
        <Notice
          tone="warning"
          icon={PencilLine}
          title={`${subject(edited)} edited in ${site}`}
          actions={artifact.allowed.includes("edit") && <PullButton artifact={artifact} primary />}
        >
          <p>Pulling merges the edits into a new version. No publish overwrites them unasked.</p>
          <Links items={edited} />
        </Notice>
      )}
      <AddedNotice artifact={artifact} />
      {archived.length > 0 && (
        <Notice tone="warning" icon={Archive} title={`${subject(archived)} archived in ${site}`}>
          <p>Nothing that is archived can be updated until someone restores it there.</p>
          <Links items={archived} />
        </Notice>
      )}
      {gone.length > 0 && (
        <Notice
          tone="danger"
          icon={Trash2}
          title={`${subject(gone)} deleted in ${site}, or hidden from this account`}
          actions={toPublishing}
        >
          <p>The next publish asks before it creates anything anew.</p>
          {!isPage && <Links items={gone} />}
        </Notice>
      )}
      {failure && (
        <Notice tone="warning" title={`${site} could not be checked`}>
          <Explained text={failure} />
        </Notice>
      )}
      <p className="checked">
        <span>
          {isSame ? `No new edits in ${site}. ` : ""}
          {checkedAt ? (
            <>
              {failure ? "Last checked" : "Checked"} <When at={checkedAt} />.
            </>
          ) : sync.isPending ? (
            `Checking ${site}…`
          ) : (
            `${site} has not been checked yet.`
          )}
          {isElsewhere && " You are not connected to its site."}
        </span>
        <Button
          small
          kind="quiet"
          icon={RefreshCw}
          busy={sync.isPending}
          onClick={() => sync.mutate()}
        >
          Check now
        </Button>
      </p>
    </section>
  );
}

function Links({ items }: { items: Publication[] }) {
  return (
    <p className="row">
      {items.slice(0, NAMED).map((each) => (
        <Outside key={each.item_id} href={each.remote?.state === "gone" ? null : each.external_url}>
          {each.kind === "page" ? "Open the page" : each.external_id}
        </Outside>
      ))}
      {items.length > NAMED && <span>and {items.length - NAMED} more</span>}
    </p>
  );
}
