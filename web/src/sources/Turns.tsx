import { Quote } from "lucide-react";
import { memo, useEffect, useMemo, useRef, useState } from "react";
import { Button } from "../ui/Button";
import type { Source, Turn } from "./queries";

export type Passage = { turns: Turn[]; quote: string };
type Selected = Passage & { left: number; top: number };
type OnRecord = (passage: Passage) => void;

// The browser lays out only the groups in view, which keeps a day-long transcript quick.
const GROUP_TURNS = 100;
const QUOTED_TURNS = 50;

/** `1:05:09`, from the start of the meeting. */
function clockOf(seconds: number) {
  const two = (number: number) => String(Math.floor(number)).padStart(2, "0");
  const hours = Math.floor(seconds / 3600);
  return `${hours ? `${hours}:` : ""}${two((seconds / 60) % 60)}:${two(seconds % 60)}`;
}

/** The selected words, without the names and times between them, and the turns that have them. */
function selectedIn(list: HTMLElement, byId: Map<string, Turn>): Selected | null {
  const selection = getSelection();
  if (selection?.isCollapsed !== false) return null;
  const range = selection.getRangeAt(0);
  const parts = [...list.querySelectorAll<HTMLElement>("[data-turn]")]
    .filter((words) => range.intersectsNode(words))
    .slice(0, QUOTED_TURNS + 1)
    .flatMap((words) => {
      const within = range.cloneRange();
      if (!words.contains(range.startContainer)) within.setStart(words, 0);
      if (!words.contains(range.endContainer)) within.setEnd(words, words.childNodes.length);
      const [turn, text] = [byId.get(words.dataset.turn ?? ""), within.toString().trim()];
      return turn && text ? { turn, text, within } : [];
    });
  const box = parts.at(-1)?.within.getBoundingClientRect();
  if (!box || parts.length > QUOTED_TURNS) return null;
  const origin = list.getBoundingClientRect();
  return {
    turns: parts.map(({ turn }) => turn),
    quote: parts.map(({ text }) => text).join(" "),
    left: box.left - origin.left,
    top: box.bottom - origin.top,
  };
}

type Props = { source: Source; turns: Turn[]; marked: string | null; onRecord?: OnRecord };

export function Turns({ source, turns, marked, onRecord }: Props) {
  const list = useRef<HTMLDivElement>(null);
  const [selected, setSelected] = useState<Selected | null>(null);
  const byId = useMemo(() => new Map(turns.map((each) => [each.turn_id, each])), [turns]);
  useEffect(() => {
    const follow = () => setSelected(list.current && selectedIn(list.current, byId));
    document.addEventListener("selectionchange", follow);
    return () => document.removeEventListener("selectionchange", follow);
  }, [byId]);
  useEffect(() => {
    const row = marked && list.current?.querySelector<HTMLElement>("[aria-current]");
    if (row) row.scrollIntoView({ block: "center" });
  }, [marked]);
  return (
    <div ref={list} className="turns">
      <Rows {...{ source, turns, marked, onRecord }} />
      {selected && onRecord && (
        <div
          className="turn-offer"
          style={{ "--left": `${selected.left}px`, top: selected.top } as object}
        >
          <Button
            small
            kind="primary"
            icon={Quote}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => onRecord(selected)}
          >
            Record as a decision
          </Button>
        </div>
      )}
    </div>
  );
}

const Rows = memo(({ source, turns, marked, onRecord }: Props) => {
  const start = Date.parse(source.held_at ?? "");
  const secondsOf = (turn: Turn) => (Date.parse(turn.timestamp ?? "") - start) / 1000;
  const isTimed = turns.some((each) => secondsOf(each) > 0);
  const groups = Array.from({ length: Math.ceil(turns.length / GROUP_TURNS) }, (_, number) =>
    turns.slice(number * GROUP_TURNS, (number + 1) * GROUP_TURNS),
  );
  return groups.map((group, number) => (
    <div key={number} className="turn-group">
      {group.map((turn, at) => {
        const before = turns[number * GROUP_TURNS + at - 1];
        const isNewSpeaker = turn.speaker && turn.speaker !== before?.speaker;
        return (
          <div
            key={turn.turn_id}
            className="turn"
            aria-current={turn.turn_id === marked || undefined}
          >
            {isNewSpeaker && (
              <div className="turn-speaker">
                <span className="strong">{turn.speaker}</span>
                {isTimed && secondsOf(turn) >= 0 && <small>{clockOf(secondsOf(turn))}</small>}
              </div>
            )}
            <Words turn={turn} />
            {onRecord && (
              <button
                type="button"
                className="button quiet small"
                title="Record this passage as a decision"
                onClick={() => onRecord({ turns: [turn], quote: turn.text })}
              >
                Record
              </button>
            )}
          </div>
        );
      })}
    </div>
  ));
});

/** The first turn under a heading begins with it, and with any headings above that. */
function Words({ turn: { turn_id, text, heading } }: { turn: Turn }) {
  const lines = text.split("\n");
  const headed = heading ? lines.findIndex((line) => line.replace(/^#+ /, "") === heading) + 1 : 0;
  return (
    <p className="typed" data-turn={turn_id}>
      {headed > 0 && <b>{`${lines.slice(0, headed).join("\n")}\n`}</b>}
      {lines.slice(headed).join("\n")}
    </p>
  );
}
