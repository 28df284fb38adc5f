import type { Schemas } from "../api/client";
import { sourceName } from "../text/sources";
import { Check } from "../ui/fields";

type Props = { sources: Schemas["Source"][]; value: string[]; onChange: (ids: string[]) => void };

/** With none ticked, a draft draws on whatever bears on it. */
export function SourcePicker({ sources, value, onChange }: Props) {
  if (sources.length === 0) return null;
  const chosen = sources.filter((each) => value.includes(each.source_id));
  return (
    <details className="source-picker">
      <summary>
        Sources:{" "}
        {chosen.length ? `only the ${chosen.length} that you chose` : "all that bear on it"}
      </summary>
      <fieldset aria-label="Draw only on these sources">
        {sources.map(({ source_id, ...source }) => (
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
