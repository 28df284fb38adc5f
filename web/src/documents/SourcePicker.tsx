import { useState } from "react";
import type { Schemas } from "../api/client";
import { sourceName } from "../text/sources";
import { Check, SearchBox } from "../ui/fields";
import { matches } from "../ui/matching";

const FEW = 10;

type Props = { sources: Schemas["Source"][]; value: string[]; onChange: (ids: string[]) => void };

/** With none ticked, a draft draws on whatever bears on it. */
export function SourcePicker({ sources, value, onChange }: Props) {
  const [typed, setTyped] = useState("");
  if (sources.length === 0) return null;
  const chosen = sources.filter((each) => value.includes(each.source_id));
  const found = sources.filter((each) => matches(typed, [sourceName(each), ...each.speakers]));
  return (
    <details className="source-picker">
      <summary>
        Sources:{" "}
        {chosen.length ? `only the ${chosen.length} that you chose` : "all that bear on it"}
      </summary>
      {sources.length > FEW && (
        <SearchBox label="Search sources" value={typed} onChange={setTyped} />
      )}
      <fieldset aria-label="Draw only on these sources">
        {found.length === 0 && <p className="muted">No source matches.</p>}
        {found.map(({ source_id, ...source }) => (
          <Check
            key={source_id}
            label={sourceName(source)}
            hint={source.in_force ? undefined : "No longer in force"}
            value={value.includes(source_id)}
            onChange={(on) =>
              onChange(on ? [...value, source_id] : value.filter((id) => id !== source_id))
            }
          />
        ))}
      </fieldset>
    </details>
  );
}
