import { expect, test } from "vitest";
import { alignmentOf, withoutStyles } from "./styles";

test("only the attribute is renamed", () => {
  const text = ` style="a" <![CDATA[<p style="b">]]></p>`;
  expect(withoutStyles(`<p title="> style='c'" style="d">${text}`)).toBe(
    `<p title="> style='c'" data-style="d">${text}`,
  );
});

test("a margin is no alignment", () => {
  expect(alignmentOf({ "data-style": "margin-left: 30px; text-align: right;" })).toBe("right");
  expect(alignmentOf({ style: "margin-left: 30px" })).toBeUndefined();
});
