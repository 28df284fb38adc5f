import type { Artifact } from "../api/queries";
import { summaryOf } from "../decisions/labels";
import { Cited } from "../text/Cited";
import { Folded } from "../ui/Folded";
import { Labelled } from "../ui/Labelled";
import { Notice } from "../ui/Notice";
import { RefreshButtons } from "./RefreshButtons";

const SHOWN = 8;
const AMENDED = { reason: "has a new reason:", scope: "has a new scope:", record: "has changed:" };

/** What a refresh would bring in. None of it stops a publish. */
export function BehindNotice({ artifact }: { artifact: Artifact }) {
  const { stale, newer, amended, uncovered, answered } = artifact;
  const decisions = [
    // The notice above names the successors, which are most of what is newer.
    ...(stale.length > 0 ? [] : newer).map((each) => ({ ...each, fate: "is not in it:" })),
    ...amended.map((each) => ({ ...each, fate: AMENDED[each.what] })),
    ...uncovered.map((each) => ({ ...each, fate: "is outside its tags:" })),
  ];
  if (decisions.length + answered.length === 0) return null;
  const answers = answered.map(({ ref, text, open, answer }) => (
    <li key={ref}>
      {ref} {open ? "is open again:" : "was answered:"} {text}
      {answer && <Labelled label="Answer">{answer}</Labelled>}
    </li>
  ));
  const lines = decisions.map((each) => (
    <li key={each.ref}>
      <Cited text={each.ref} /> {each.fate} <bdi>{summaryOf(each)}</bdi>
    </li>
  ));
  return (
    <Notice
      title="Since this was written"
      // One refresh brings in everything, so the notice above has the only button for it.
      actions={stale.length === 0 && <RefreshButtons artifact={artifact} shown={decisions} />}
    >
      <Folded first={SHOWN}>{[...answers, ...lines]}</Folded>
    </Notice>
  );
}
