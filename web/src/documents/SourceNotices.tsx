import { Eraser, ListX } from "lucide-react";
import { api, read } from "../api/client";
import { useDecisions } from "../api/decisionCopy";
import { type Artifact, ofArtifact } from "../api/queries";
import { useAction } from "../api/useAction";
import { Cited } from "../text/Cited";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { count } from "../ui/words";
import { wordsOf } from "./labels";
import { ownChange } from "./seen";

type Props = { artifact: Artifact };

const SHOWN = 100;

/** It stops a publish until the words have gone, or the PM has made them their own. */
export function ForgottenNotice({ artifact }: Props) {
  const { artifact_id, version, forgotten, citations, content } = artifact;
  const settle = useAction((action: "remove" | "keep") =>
    read(
      api.POST("/api/artifacts/{artifact_id}/forgotten", {
        ...ofArtifact(artifact_id),
        body: { action, version },
      }),
    ).then(ownChange),
  );
  if (forgotten.length === 0) return null;
  const text = content.split(/\r\n?|\n/);
  const gone = citations.filter((each) => each.forgotten || each.edited_out);
  const numbers = new Set(gone.map((each) => each.line));
  const fate = [
    gone.some((each) => each.forgotten) && "forgotten",
    gone.some((each) => each.edited_out) && "edited out of its source",
  ];
  const lines = [...numbers].map((number) => text[number - 1] ?? "");
  const button = (action: "remove" | "keep", label: string) => (
    <Button small busy={settle.isPending} onClick={() => settle.mutate(action)}>
      {label}
    </Button>
  );
  return (
    <Notice
      tone="warning"
      icon={Eraser}
      title={`This cites something that was ${fate.filter(Boolean).join(" or ")}: ${forgotten.join(", ")}`}
      actions={
        artifact.allowed.includes("edit") && (
          <>
            {lines.some((line) => /^\s*> *[“"]/.test(line)) &&
              button("remove", "Remove the quotations")}
            {button("keep", "Keep the words, without the source")}
          </>
        )
      }
    >
      <p>It cannot be published until you settle {count(lines.length, "line")}.</p>
      <ul>
        {lines.slice(0, SHOWN).map((line, at) => (
          <li key={at}>{wordsOf(line)}</li>
        ))}
      </ul>
    </Notice>
  );
}

/** The decisions that the writer was given and did not use. They stop nothing. */
export function LeftOutNotice({ artifact }: Props) {
  const refs = new Set(artifact.left_out);
  const decisions = useDecisions(artifact.project_id).data ?? [];
  const left = decisions.filter((each) => each.status === "active" && refs.has(each.ref));
  if (left.length === 0 || artifact.status !== "review") return null;
  return (
    <Notice icon={ListX} title={`The writer left out ${count(left.length, "decision")}`}>
      <details>
        <summary>Show {left.length === 1 ? "it" : "them"}</summary>
        <ul>
          {left.map((each) => (
            <li key={each.ref}>
              <Cited text={each.ref} /> {each.summary}
            </li>
          ))}
        </ul>
      </details>
    </Notice>
  );
}
