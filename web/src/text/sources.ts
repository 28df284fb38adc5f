import type { Schemas } from "../api/client";
import { sourcePath } from "../shell/paths";
import { dayOf } from "../ui/words";
import { element, type Node } from "./tree";

type Named = { title?: string | null; held_on?: string | null };
/** Where a reference leads. With no `href`, what it cited has been forgotten. */
export type Target = { href?: string; name: string };
type Find = (ref: string, line: number) => Target | undefined;

const REF = /(?<![\w-])(S-\d+)(?![\w-])/;

export function sourceName({ title, held_on }: Named) {
  const name = title ?? "A forgotten source";
  return held_on && !name.includes(held_on) ? `${name}, ${dayOf(held_on)}` : name;
}

/** The same text, in which each `S-3` that `find` knows is a `source` element. */
export function withSources(nodes: Node[], find: Find, line = 0): Node[] {
  return nodes.flatMap((node): Node[] => {
    if (typeof node === "string") {
      return node.split(REF).map((part, at) => {
        const target = at % 2 ? find(part, line) : undefined;
        return target ? element("source", [part], target) : part;
      });
    }
    if (["a", "code", "pre"].includes(node.tag)) return [node];
    const own = Number(node.attrs["data-line"] ?? line);
    return [{ ...node, children: withSources(node.children, find, own) }];
  });
}

/** A version's citations, given out in reading order. A wrapped line has its first line's number. */
export function withCitations(
  nodes: Node[],
  citations: Schemas["SourceCitation"][],
  project_id: string,
) {
  const lines = linesIn(nodes);
  const waiting = new Map<string, Schemas["SourceCitation"][]>();
  for (const each of citations) {
    const key = `${lines.findLast((line) => line <= each.line)} ${each.ref}`;
    waiting.set(key, [...(waiting.get(key) ?? []), each]);
  }
  return withSources(nodes, (ref, line) => {
    const next = waiting.get(`${line} ${ref}`)?.shift();
    if (!next) return undefined;
    const { source_id, turn_id, source_version, forgotten } = next;
    const at = { turn_id: turn_id ?? undefined, version: source_version ?? undefined };
    const href = source_id && !forgotten ? sourcePath({ project_id, source_id }, at) : undefined;
    return { href, name: sourceName(next) };
  });
}

const linesIn = (nodes: Node[]): number[] =>
  nodes.flatMap((node) =>
    typeof node === "string"
      ? []
      : [
          ...(node.attrs["data-line"] ? [Number(node.attrs["data-line"])] : []),
          ...linesIn(node.children),
        ],
  );
