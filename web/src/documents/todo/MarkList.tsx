import { Crosshair } from "lucide-react";
import { api, read, type Schemas } from "../../api/client";
import { type Artifact, ofArtifact } from "../../api/queries";
import { useAction } from "../../api/useAction";
import { Prose } from "../../chat/Prose";
import { Cited } from "../../text/Cited";
import { Button, firstClick, IconButton } from "../../ui/Button";
import { useDraft } from "../../ui/drafts";
import { TextArea } from "../../ui/fields";
import { Failure } from "../../ui/Notice";
import { showLine } from "../Commentable";
import { ownChange } from "../seen";

type Mark = Schemas["Mark"];
type Way = Mark["ways"][number];

const WAYS: Record<Way, string> = {
  rewrite: "Rewrite",
  use_new: "Use the new wording",
  keep: "Keep",
  remove: "Remove the section",
};

/** Marks move when one above is settled, so each is known by what it says. */
function named(marks: Mark[]) {
  const names = marks.map(({ ref, sentence }) => JSON.stringify([ref, sentence?.slice(0, 200)]));
  return marks.map((mark, at) => {
    const alikeBelow = names.slice(at).filter((each) => each === names[at]).length;
    return { mark, name: `${names[at]}${alikeBelow}` };
  });
}

export function MarkList({ artifact }: { artifact: Artifact }) {
  return (
    artifact.marks.length > 0 && (
      <section>
        <h2>To settle before publishing</h2>
        {named(artifact.marks).map(({ mark, name }) => (
          <MarkCard key={name} {...{ artifact, mark, name }} />
        ))}
      </section>
    )
  );
}

function fateOf({ kind, ref, replaced_by }: Mark) {
  if (kind === "feedback") return "Review feedback is in the text";
  if (!replaced_by) return `${ref} is no longer in force`;
  return replaced_by === ref ? `${ref} was reworded` : `${ref} was replaced by ${replaced_by}`;
}

function MarkCard({ artifact, mark, name }: { artifact: Artifact; mark: Mark; name: string }) {
  const { artifact_id, version } = artifact;
  const { start, line, sentence, wording } = mark;
  const [rewritten, setRewritten] = useDraft<string | null>(`mark.${artifact_id}.${name}`, null);
  const settle = useAction(
    async (way: Way) => {
      const body = { start, way, version, text: rewritten ?? "" };
      const request = { ...ofArtifact(artifact_id), body };
      ownChange(await read(api.POST("/api/artifacts/{artifact_id}/marks", request)));
    },
    { showsError: true, done: () => setRewritten(null) },
  );
  const ways = artifact.allowed.includes("edit") ? mark.ways : [];
  const isDoing = (way: Way) => settle.isPending && settle.variables === way;
  const choose = (way: Way) => (way === "rewrite" ? setRewritten(sentence) : settle.mutate(way));
  return (
    <article className="card stack" aria-label={`Mark on line ${line}`}>
      <header>
        <span className="grow">
          <Cited text={fateOf(mark)} />
        </span>
        <IconButton icon={Crosshair} label="Show it in the text" onClick={() => showLine(line)} />
      </header>
      {sentence && (
        <div className="quoted">
          <small>The text says</small>
          <Prose text={sentence} />
        </div>
      )}
      {wording && (
        <div className="quoted now">
          <small>The decision now says</small>
          <p>{wording}</p>
        </div>
      )}
      {rewritten === null ? (
        <div className="row">
          {ways.map((way) => (
            <Button key={way} small busy={isDoing(way)} onClick={firstClick(() => choose(way))}>
              {way === "keep" && !sentence ? "Remove the mark" : WAYS[way]}
            </Button>
          ))}
        </div>
      ) : (
        <>
          <TextArea label="Your sentence" autoFocus value={rewritten} onChange={setRewritten} />
          <div className="row">
            <Button
              small
              kind="primary"
              busy={isDoing("rewrite")}
              onClick={() => settle.mutate("rewrite")}
            >
              {rewritten.trim() ? "Save the sentence" : "Delete the sentence"}
            </Button>
            <Button small kind="quiet" onClick={() => setRewritten(null)}>
              Cancel
            </Button>
          </div>
        </>
      )}
      <Failure error={settle.error} />
    </article>
  );
}
