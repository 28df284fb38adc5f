import { OnlyFor } from "../members/OnlyFor";
import "./passages.css";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { api, read, type Schemas } from "../api/client";
import { RecordPassage } from "../proposals/RecordPassage";
import { sourcePath } from "../shell/paths";
import { KindIcon } from "../sources/labels";
import { Button } from "../ui/Button";
import { count, dayOf } from "../ui/words";
import { ForgetDialog } from "./MemoryList";

type Passage = Schemas["Passage"];
type Turn = Schemas["PassageTurn"];

const BUDGET = 12_000;
const FOLDED_CHARS = 500;
const ROOT_LETTERS = 5;
const WORD = /([\p{L}\p{N}]+)/u;
const UNMARKED = new Set(
  "about and are did does for from has have how not say said that the this was were what when which who why with".split(
    " ",
  ),
);

export function usePassages(project: string, query: string) {
  const body = { project, query, budget: BUDGET };
  return useQuery({
    queryKey: ["memory", "passages", body],
    queryFn: async () =>
      query ? (await read(api.POST("/api/memory/passages", { body }))).items : [],
  });
}

export function Passages({ passages, query }: { passages: Passage[]; query: string }) {
  const words = query.toLowerCase().match(new RegExp(WORD, "gu")) ?? [];
  const roots = words
    .filter((word) => word.length > 2 && !UNMARKED.has(word))
    .map((word) => word.slice(0, ROOT_LETTERS));
  return passages.map((passage) => (
    <PassageCard key={passage.best_turn_id} {...{ passage, roots }} />
  ));
}

/** The best turn, and as many around it as read at a glance. */
function folded({ turns, best_turn_id }: Passage): Turn[] {
  const best = turns.findIndex((turn) => turn.turn_id === best_turn_id);
  const within = (reach: number) => turns.slice(Math.max(best - reach, 0), best + reach + 1);
  const sizeOf = (some: Turn[]) => some.reduce((size, turn) => size + turn.text.length, 0);
  return [2, 1].map(within).find((some) => sizeOf(some) <= FOLDED_CHARS) ?? within(0);
}

function PassageCard({ passage, roots }: { passage: Passage; roots: string[] }) {
  const [whole, setWhole] = useState(false);
  const [forgetting, setForgetting] = useState<Turn | null>(null);
  const [recording, setRecording] = useState<Turn | null>(null);
  const few = folded(passage);
  const turns = whole ? passage.turns : few;
  const more = passage.turns.length - few.length;
  return (
    <article className="list passage" aria-label={`From ${passage.title}`}>
      <Link href={sourcePath(passage, { turn_id: passage.best_turn_id })} className="list-row">
        <KindIcon source={passage} />
        <span className="grow">
          <span className="strong clamp">{passage.title}</span>
          <small>{passage.held_on ? dayOf(passage.held_on) : "No date"}</small>
        </span>
        <span className="ref">{passage.ref}</span>
      </Link>
      <div className="passage-turns">
        {turns.map((turn, at) => (
          <div key={turn.turn_id} className="passage-turn">
            <p className="typed" dir="auto">
              {turn.speaker && turn.speaker !== turns[at - 1]?.speaker && <b>{turn.speaker} </b>}
              <Marked text={turn.text} roots={roots} />
            </p>
            <OnlyFor least="editor">
              <span className="row">
                <Button
                  small
                  kind="quiet"
                  title="Record this as a decision"
                  onClick={() => setRecording(turn)}
                >
                  Record
                </Button>
                <Button small kind="quiet" onClick={() => setForgetting(turn)}>
                  Forget
                </Button>
              </span>
            </OnlyFor>
          </div>
        ))}
        {more > 0 && (
          <Button small aria-expanded={whole} onClick={() => setWhole(!whole)}>
            {whole
              ? "Show less"
              : `Show ${count(more, passage.kind === "meeting" ? "more turn" : "more passage")}`}
          </Button>
        )}
      </div>
      {recording && (
        <RecordPassage source={passage} turns={[recording]} onClose={() => setRecording(null)} />
      )}
      {forgetting && (
        <ForgetDialog
          item={{ id: forgetting.turn_id, text: forgetting.text }}
          onClose={() => setForgetting(null)}
        />
      )}
    </article>
  );
}

function Marked({ text, roots }: { text: string; roots: string[] }) {
  return text
    .split(WORD)
    .map((part, at) =>
      roots.some((root) => part.toLowerCase().startsWith(root)) ? (
        <mark key={at}>{part}</mark>
      ) : (
        part
      ),
    );
}
