import { expect, test } from "vitest";
import { combine } from "./combine";

test.each([
  ["changes apart are both kept", "A\nb\nc", "a\r\nb\r\nC", "A\nb\nC", false],
  ["the same change is made once", "a\nB\nc", "a\nB\nc", "a\nB\nc", false],
  ["changes to one line are both shown", "a\nmine\nc", "a\ntheirs\nc", "a\nmine\ntheirs\nc", true],
  ["a deletion does not swallow an edit", "a\nc", "a\ntheirs\nc", "a\ntheirs\nc", true],
])("%s", (_, mine, theirs, content, overlaps) =>
  expect(combine("a\nb\nc", mine, theirs)).toEqual({ content, overlaps }),
);
