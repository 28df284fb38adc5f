import { diffWordsWithSpace } from "diff";
import { type ComponentProps, useState } from "react";
import { Dialog } from "../ui/Dialog";
import { count } from "../ui/words";
import "./pull.css";

export type Conflict = {
  conflict_id: string;
  /** 0 for the title. */
  line: number;
  base: string;
  ours: string;
  theirs: string;
};
type Side = "ours" | "theirs" | "both";
export type Take = Record<string, Side>;
type Props = Pick<ComponentProps<typeof Dialog>, "action" | "onClose"> & {
  site: string;
  conflicts: Conflict[];
  onSubmit: (take: Take) => void;
};

const PART = /\[((?:\\.|[^[\]\\])*)\]\(kept:[0-9a-f]+\)/g;
const shown = (text: string) =>
  text
    .replace(PART, "$1")
    .replace(/<br>\n?/g, "\n")
    .trim();

/** An answer stays when the site changes meanwhile, so only what is new is asked again. */
export function ConflictsDialog({ site, conflicts, onSubmit, ...dialog }: Props) {
  const [take, setTake] = useState<Take>({});
  return (
    <Dialog title="Choose what stays" submit="Merge" onSubmit={() => onSubmit(take)} {...dialog}>
      <p className="muted">
        This document and {site} both changed {count(conflicts.length, "passage")}. All other edits
        merge by themselves, into a new version for you to review.
      </p>
      {conflicts.map(({ conflict_id: id, line, base, ours, theirs }) => {
        const radio = (side: Side, name: string) => (
          <input
            type="radio"
            name={id}
            aria-label={name}
            required
            checked={take[id] === side}
            onChange={() => setTake({ ...take, [id]: side })}
          />
        );
        return (
          <fieldset key={id} className="clash">
            <legend>{line ? `Line ${line}` : "Title"}</legend>
            {base.trim() && <p className="muted clamp">It said: {shown(base)}</p>}
            <div className="sides">
              {/* biome-ignore lint/a11y/noLabelWithoutControl: `radio` gives the input */}
              <label>
                <span className="strong">{radio("ours", "Keep ours")} Here</span>
                <Wording base={base} text={ours} />
              </label>
              {/* biome-ignore lint/a11y/noLabelWithoutControl: `radio` gives the input */}
              <label>
                <span className="strong">
                  {radio("theirs", "Take theirs")} In {site}
                </span>
                <Wording base={base} text={theirs} />
              </label>
            </div>
            {line > 0 && ours.trim() && theirs.trim() && (
              // biome-ignore lint/a11y/noLabelWithoutControl: `radio` gives the input
              <label className="check">
                {radio("both", "Keep both")} <span>Keep both, one after the other</span>
              </label>
            )}
          </fieldset>
        );
      })}
    </Dialog>
  );
}

function Wording({ base, text }: { base: string; text: string }) {
  if (!text.trim()) return <p className="muted">Deleted</p>;
  const parts = diffWordsWithSpace(shown(base), shown(text), { timeout: 100 });
  return (
    <p className="typed">
      {parts?.map(({ value, added, removed }, at) =>
        added ? <ins key={at}>{value}</ins> : !removed && value,
      ) ?? shown(text)}
    </p>
  );
}
