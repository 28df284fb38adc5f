import { diffArrays } from "diff";
import { unixLines } from "./unsaved";

const linesOf = (text: string) => (text ? unixLines(text).split("\n") : []);

/** For each line of `base` that `text` still has, its place there. */
function kept(base: string[], text: string[]) {
  const places = new Map<number, number>();
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(base, text, { timeout: 1000 }) ?? []) {
    for (let n = 0; !added && !removed && n < count; n++) places.set(from + n, to + n);
    if (!added) from += count;
    if (!removed) to += count;
  }
  return places;
}

/** Both sets of changes to `base`. Where they overlap, it has my lines and then theirs. */
export function combine(baseText: string, myText: string, theirText: string) {
  const [base, mine, theirs] = [linesOf(baseText), linesOf(myText), linesOf(theirText)];
  const inMine = kept(base, mine).set(base.length, mine.length);
  const inTheirs = kept(base, theirs).set(base.length, theirs.length);
  const parts: string[][] = [];
  let overlaps = false;
  let [b, m, t] = [0, 0, 0];
  for (const [shared, myEnd] of inMine) {
    const theirEnd = inTheirs.get(shared);
    if (theirEnd === undefined) continue;
    const [old, my, their] = [
      base.slice(b, shared),
      mine.slice(m, myEnd),
      theirs.slice(t, theirEnd),
    ];
    const [iChanged, theyChanged] = [!same(my, old), !same(their, old) && !same(their, my)];
    overlaps ||= iChanged && theyChanged;
    if (iChanged || !theyChanged) parts.push(my);
    if (theyChanged) parts.push(their);
    parts.push(base.slice(shared, shared + 1));
    [b, m, t] = [shared + 1, myEnd + 1, theirEnd + 1];
  }
  return { content: parts.flat().join("\n"), overlaps };
}

const same = (a: string[], b: string[]) =>
  a.length === b.length && a.every((line, at) => line === b[at]);
