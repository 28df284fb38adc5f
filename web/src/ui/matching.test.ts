import { expect, test } from "vitest";
import { matches } from "./matching";

test.each([
  ["  ", ["Anything"], true],
  ["CAFE d-1", ["D-1", null, "The cafe\u0301 opens"], true],
  ["café tea", ["The cafe opens"], false],
  ["checkout", ["Check\u200bout"], true],
  ["שלום", ["שָׁלוֹם"], true],
  ["किला", ["कल"], false],
])("“%s” in %j is %s", (typed, texts, found) => expect(matches(typed, texts)).toBe(found));
