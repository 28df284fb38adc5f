type Held = { decision_id: string; ref: string; status: string; decided_at: string };

const numberOf = ({ ref }: Held) => Number(ref.slice("D-".length));

/** The held decisions with the changed ones in their places, oldest first. Erased ones go. */
export function merged<T extends Held>(held: T[], changed: T[]): T[] {
  if (changed.length === 0) return held;
  const latest = new Map([...held, ...changed].map((each) => [each.decision_id, each]));
  return [...latest.values()]
    .filter((each) => each.status !== "erased")
    .sort(
      (a, b) => Date.parse(a.decided_at) - Date.parse(b.decided_at) || numberOf(a) - numberOf(b),
    );
}
