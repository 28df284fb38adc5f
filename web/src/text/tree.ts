/** Rich text from any source, as data. Only `Rich` turns it into elements, from an allow-list. */
export type Node = string | Element;
export type Element = { tag: string; attrs: Record<string, string>; children: Node[] };

export const element = (tag: string, children: Node[] = [], attrs = {}): Element => ({
  tag,
  attrs,
  children,
});

export const textOf = (node: Node): string =>
  typeof node === "string" ? node : node.children.map(textOf).join(node.tag === "tr" ? " " : "");

const SIDED = /^(ul|ol|blockquote|table)$/;
const RIGHT_TO_LEFT = /^[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

/** For what has a side, as a list has its bullets. `dir="auto"` would pass over nested lists. */
export function directionOf(node: Element) {
  if (!SIDED.test(node.tag)) return undefined;
  const [letter] = /\p{L}/u.exec(textOf(node).replace(/\b[A-Z]+-\d+/g, "")) ?? [];
  return letter && (RIGHT_TO_LEFT.test(letter) ? "rtl" : "ltr");
}
