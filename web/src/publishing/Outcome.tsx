import { MessageSquareText } from "lucide-react";
import { api, read, type Schemas } from "../api/client";
import { type Artifact, ofArtifact } from "../api/queries";
import { useAction } from "../api/useAction";
import { TARGETS } from "../documents/labels";
import { documentChangeOf } from "../remote/labels";
import { useOther } from "../reviews/people";
import { useSandbox } from "../shell/Setup";
import { Button } from "../ui/Button";
import { Explained } from "../ui/Explained";
import { Notice, Warnings } from "../ui/Notice";
import { Outside } from "../ui/Outside";
import { toast } from "../ui/toasts";
import { Closing } from "./Closing";
import { reasonOf, waitingItems } from "./labels";
import { WaysOut } from "./WaysOut";

type Props = { artifact: Artifact; state: Schemas["Publishing"] };

/** Where publishing stands, and what it needs from the PM. */
export function Outcome({ artifact, state }: Props) {
  const { status, publish_target: target, publications, version } = artifact;
  const here = `${useSandbox(state.site) ? "the sandbox’s " : ""}${TARGETS[target]}`;
  const place = state.other_site ? `${TARGETS[target]} on ${state.other_site}` : here;
  const pull = !state.other_site && <PullComments artifact={artifact} state={state} />;
  const publisher = useOther()(artifact.published_by, artifact.published_by_name);
  switch (status) {
    case "approved":
      return null;
    case "publishing": {
      const items = publications.filter((each) => !["removed", "followed"].includes(each.state));
      const done = items.filter((each) => ["published", "kept"].includes(each.state)).length;
      return (
        <Notice
          role="status"
          title={target === "none" ? "Marking it final…" : `Publishing to ${place}…`}
        >
          <progress
            aria-label="Items published"
            max={items.length || 1}
            value={done < items.length ? done : undefined}
          />
          <p>It goes on if you leave this page.</p>
        </Notice>
      );
    }
    case "published": {
      const changed = documentChangeOf(artifact);
      return (
        <>
          <Notice
            tone={changed ? "info" : "success"}
            role="status"
            title={
              target === "none"
                ? `Version ${version} is final.`
                : changed
                  ? `Version ${version} was sent to ${place}, and has since changed there.`
                  : `Version ${version} is published in ${place}.`
            }
            actions={
              target === "confluence" && (
                <>
                  <Outside href={artifact.external_url}>Open the page</Outside>
                  {pull}
                </>
              )
            }
          >
            {publisher && <p>Published by {publisher}.</p>}
          </Notice>
          <Warnings title="Worth knowing" lines={state.notes} />
          {!state.other_site && <Closing artifact={artifact} issues={state.closable} />}
        </>
      );
    }
    case "publish_failed": {
      const waiting = waitingItems(artifact);
      const explained = waiting.some((each) => each.problem?.code === state.problem?.code);
      return (
        <>
          {!explained && (
            <Notice tone="danger" role="alert" title="Publishing stopped">
              <Explained text={state.problem ? reasonOf(state.problem) : artifact.error} />
              {state.problem?.url && <Outside href={state.problem.url}>Open it</Outside>}
              <p>A retry goes on from where it stopped, and creates nothing twice.</p>
            </Notice>
          )}
          {/* A problem with no ways out of its own sums up those of several items. */}
          {explained && state.problem?.ways_out.length === 0 && (
            <Notice role="status" title={state.problem.detail} />
          )}
          {waiting.length > 0 && <WaysOut artifact={artifact} items={waiting} pull={pull} />}
        </>
      );
    }
    case "rejected":
      return (
        <Notice title="This document was rejected. Reopen and approve it before you publish." />
      );
    default:
      return (
        <Notice title="This is a preview. Nothing is sent until you approve this version and publish it." />
      );
  }
}

export function OtherSiteNotice({ state }: Pick<Props, "state">) {
  const here = state.site ?? "the sandbox";
  return (
    state.other_site && (
      <Notice title={`This was last sent to ${state.other_site}, and you now publish to ${here}.`}>
        <p>Each site has a copy of its own. Publishing here leaves the other as it is.</p>
      </Notice>
    )
  );
}

function PullComments({ artifact: { artifact_id, version }, state }: Props) {
  const pull = useAction(
    () =>
      read(
        api.POST("/api/artifacts/{artifact_id}/pull-comments", {
          ...ofArtifact(artifact_id),
          body: { version },
        }),
      ),
    {
      done: () => toast("Any open comments on the page go to the writer as a request for changes."),
    },
  );
  return (
    <Button
      small
      icon={MessageSquareText}
      busy={pull.isPending || state.reading_comments}
      onClick={() => pull.mutate()}
    >
      Revise from its comments
    </Button>
  );
}
