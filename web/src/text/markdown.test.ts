import { expect, test } from "vitest";
import { fromMarkdown } from "./markdown";
import { directionOf, type Element, type Node, textOf } from "./tree";

const tagsIn = (node: Node): string[] =>
  typeof node === "string" ? [] : [node.tag, ...node.children.flatMap(tagsIn)];

test("HTML stays text, and an image is never loaded", () => {
  const nodes = fromMarkdown("<b>Bold</b> ![a chart](https://example.com/a.png)");
  expect(nodes.flatMap(tagsIn)).toEqual(["p", "a"]);
  expect(nodes.map(textOf)).toEqual(["<b>Bold</b> a chart"]);
});

test.each([
  ["- D-12: משלמים בכרטיס\n  - by card", "rtl"],
  ["> 3 مرات", "rtl"],
  ["1. Pay בכרטיס", "ltr"],
  ["- 42", undefined],
])("%j runs %s", (markdown, direction) =>
  expect(directionOf(fromMarkdown(markdown)[0] as Element)).toBe(direction),
);
