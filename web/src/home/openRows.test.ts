import { expect, test } from "vitest";
import { type Listed, withReady } from "./openRows";

const rows = (...types: Listed[]) =>
  types.map((type) => ({ type, id: type, subject: type, detail: "", ref: null, other: null }));

test("an approved document comes after what is wrong, and before what can wait", () => {
  expect(withReady(rows("conflict", "stale", "no_reason"), rows("publish"), true)).toEqual(
    rows("conflict", "stale", "publish", "no_reason"),
  );
});

test("it waits for a page that may hold something more pressing, and ends a whole list", () => {
  expect(withReady(rows("conflict"), rows("publish"), true)).toEqual(rows("conflict"));
  expect(withReady(rows("conflict"), rows("publish"), false)).toEqual(rows("conflict", "publish"));
});
