import { Link2Off, PenLine, RotateCcw } from "lucide-react";
import { type Artifact, isBusy } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { nameOf, waitingItems } from "../publishing/labels";
import { Contradictions } from "../pull/Contradictions";
import { isMissing } from "../remote/labels";
import { to } from "../shell/paths";
import { Cited } from "../text/Cited";
import { Button, LinkButton } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { Outside } from "../ui/Outside";
import { count } from "../ui/words";
import { BehindNotice } from "./BehindNotice";
import { restoreVersion } from "./review";
import { ForgottenNotice, LeftOutNotice } from "./SourceNotices";
import { StaleNotice } from "./StaleNotice";

type Props = { artifact: Artifact };

/** What the PM should know before reading. */
export function DocumentNotices({ artifact }: Props) {
  const { status, error, problem } = artifact;
  if (isBusy(artifact) && status !== "publishing") {
    const doing =
      status === "draft"
        ? "drafting this from your decisions and sources"
        : "working on the next version";
    return (
      <Notice
        icon={PenLine}
        role="status"
        title={`The writer is ${doing}. You can leave this page.`}
      />
    );
  }
  return (
    <>
      {status === "rejected" && <Rejected artifact={artifact} />}
      {error && (
        <Notice
          tone={waitingItems(artifact).length > 0 ? "warning" : "danger"}
          title={error}
          actions={
            status === "publish_failed" && (
              <LinkButton small href={to.document(artifact, "publish")}>
                See what you can do
              </LinkButton>
            )
          }
        />
      )}
      {problem && (
        <Notice tone="danger" title="This cannot be approved as it stands">
          <p>{problem}</p>
        </Notice>
      )}
      <Contradictions artifact={artifact} />
      <StaleNotice artifact={artifact} />
      <BehindNotice artifact={artifact} />
      <Conflicts artifact={artifact} />
      <ForgottenNotice artifact={artifact} />
      <LeftOutNotice artifact={artifact} />
      <Untied artifact={artifact} />
    </>
  );
}

function Rejected({ artifact }: Props) {
  const reopen = useAction(() => restoreVersion(artifact, artifact.version));
  const live = artifact.publications.filter((each) => each.external_id && !isMissing(each));
  return (
    <Notice
      title="This was rejected"
      actions={
        artifact.version > 0 &&
        artifact.allowed.includes("edit") && (
          <Button small icon={RotateCcw} busy={reopen.isPending} onClick={() => reopen.mutate()}>
            Reopen
          </Button>
        )
      }
    >
      <p>Editing it, requesting changes or restoring an earlier version reopens it too.</p>
      {live.length > 0 && (
        <p className="row">
          Still live:
          {live.map((each) => (
            <Outside key={each.item_id} href={each.external_url}>
              {nameOf(each)}
            </Outside>
          ))}
        </p>
      )}
    </Notice>
  );
}

/** Shown here and in the preview, and never part of the text. */
function Conflicts({ artifact }: Props) {
  const mayEdit = useCan("editor");
  return artifact.conflicts.map(({ older, newer }) => (
    <Notice
      key={older.ref + newer.ref}
      tone="warning"
      title={`This holds both ${older.ref} and ${newer.ref}, which may conflict`}
      actions={
        <LinkButton small href={to.decision({ ...artifact, decision_id: newer.decision_id })}>
          {mayEdit ? "Settle it" : "See both"}
        </LinkButton>
      }
    >
      <ul>
        {[older, newer].map((each) => (
          <li key={each.ref}>
            <Cited text={each.ref} /> {each.summary}
          </li>
        ))}
      </ul>
    </Notice>
  ));
}

function Untied({ artifact: { untied } }: Props) {
  const refs = [...new Set(untied.map((each) => each.ref))];
  if (refs.length === 0) return null;
  return (
    <Notice icon={Link2Off} title={`Not tied to this project’s decisions: ${refs.join(", ")}`}>
      <p>
        The text seems to mean decisions from elsewhere, so no change made here will flag{" "}
        {untied.length === 1 ? "that passage" : "those passages"}.
      </p>
      <details>
        <summary>Show {count(untied.length, "passage")}</summary>
        <ul>
          {untied.map(({ ref, text }) => (
            <li key={ref + text}>{text}</li>
          ))}
        </ul>
      </details>
    </Notice>
  );
}
