import type { Artifact } from "../api/queries";
import { summaryOf } from "../decisions/labels";
import { Cited, useDecisionByRef, useSuccessor } from "../text/Cited";
import { Folded } from "../ui/Folded";
import { Notice } from "../ui/Notice";
import { count } from "../ui/words";
import { RefreshButtons } from "./RefreshButtons";

type Stale = Artifact["stale"][number];

const SHOWN = 5;
const FATES: Record<Stale["status"], string> = {
  active: "was reworded, and now says:",
  superseded: "was replaced:",
  retracted: "was retracted:",
  undone: "was undone:",
  erased: "is gone:",
};

export function StaleNotice({ artifact, readOnly }: { artifact: Artifact; readOnly?: boolean }) {
  const { stale } = artifact;
  return (
    stale.length > 0 && (
      <Notice
        tone="warning"
        title={`This rests on ${count(stale.length, "changed decision")}`}
        actions={!readOnly && <RefreshButtons artifact={artifact} shown={stale} />}
      >
        <Folded first={SHOWN}>
          {stale.map((each) => (
            <Changed key={each.ref} was={each} />
          ))}
        </Folded>
        <p>It cannot be published until you refresh it, or say that it still holds.</p>
      </Notice>
    )
  );
}

function Changed({ was }: { was: Stale }) {
  const now = useSuccessor(was.ref);
  const isDeferred = !!useDecisionByRef(was.ref)?.revisit_on && was.status === "retracted";
  return (
    <li>
      <Cited text={was.ref} /> {isDeferred ? "was deferred:" : FATES[was.status]}{" "}
      <bdi>{summaryOf(was)}</bdi>
      {now && (
        <p>
          Now: <Cited text={now.ref} /> <bdi>{summaryOf(now)}</bdi>
        </p>
      )}
      {was.sections.length > 0 && <small>In: {was.sections.join(" · ")}</small>}
    </li>
  );
}
