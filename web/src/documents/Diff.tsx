import { type Change, diffLines, diffWordsWithSpace } from "diff";
import { useMemo, useState } from "react";
import { useVersion } from "../api/queries";
import { Loaded } from "../ui/Loaded";
import { count } from "../ui/words";

const CONTEXT_LINES = 3;
const SHARED_FOR_WORDS = 0.4;

type Stretch = { changed: boolean; parts: Pick<Change, "value" | "added" | "removed">[] };

const lined = (text: string) => text.replace(/\r\n?/g, "\n").replace(/([^\n])$/, "$1\n");
const size = (parts: Change[]) => parts.reduce((sum, part) => sum + part.value.trim().length, 0);

/** Reworded lines show the words that changed; rewritten ones show whole, old above new. */
function compare(before: string, after: string): Stretch[] {
  const lines = diffLines(before, after, { timeout: 2000 }) ?? [
    { value: before, removed: true, added: false, count: 0 },
    { value: after, added: true, removed: false, count: 0 },
  ];
  const stretches: Stretch[] = [];
  lines.forEach((part, at) => {
    const old = lines[at - 1];
    const words =
      part.added && old?.removed && diffWordsWithSpace(old.value, part.value, { timeout: 100 });
    const shared = words && size(words.filter((word) => !word.added && !word.removed));
    if (words && shared && shared > SHARED_FOR_WORDS * Math.min(size([part]), size([old]))) {
      stretches[stretches.length - 1] = { changed: true, parts: words };
    } else {
      stretches.push({ changed: part.added || part.removed, parts: [part] });
    }
  });
  return stretches;
}

export function VersionDiff({
  artifactId,
  from,
  to,
}: {
  artifactId: string;
  from: number;
  to: number;
}) {
  const before = useVersion(artifactId, from);
  const after = useVersion(artifactId, to);
  return (
    <Loaded query={after}>
      {(next) =>
        from === 0 ? (
          <div className="diff">
            <p>{next.content}</p>
          </div>
        ) : (
          <Loaded query={before}>
            {(old) => (
              <>
                {old.title !== next.title && (
                  <p>
                    Renamed from “{old.title}” to “{next.title}”.
                  </p>
                )}
                <Diff key={from} before={old.content} after={next.content} />
              </>
            )}
          </Loaded>
        )
      }
    </Loaded>
  );
}

export function Diff({ before, after }: { before: string; after: string }) {
  const stretches = useMemo(() => compare(lined(before), lined(after)), [before, after]);
  if (!stretches.some((each) => each.changed))
    return <p className="muted">The text is the same.</p>;
  return (
    <div className="diff">
      {stretches.map(({ changed, parts }, at) =>
        changed ? (
          <Changed key={at} parts={parts} />
        ) : (
          <Unchanged key={at} text={parts[0]?.value ?? ""} />
        ),
      )}
    </div>
  );
}

function Changed({ parts }: Pick<Stretch, "parts">) {
  return (
    <p className="changed">
      {parts.map(({ value, added, removed }, at) =>
        added ? <ins key={at}>{value}</ins> : removed ? <del key={at}>{value}</del> : value,
      )}
    </p>
  );
}

function Unchanged({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  const lines = text.split(/(?<=\n)/);
  const hidden = lines.length - 2 * CONTEXT_LINES;
  if (whole || hidden < 2) return <p>{text}</p>;
  return (
    <>
      <p>{lines.slice(0, CONTEXT_LINES).join("")}</p>
      <button type="button" onClick={() => setWhole(true)}>
        Show {count(hidden, "unchanged line")}
      </button>
      <p>{lines.slice(-CONTEXT_LINES).join("")}</p>
    </>
  );
}
