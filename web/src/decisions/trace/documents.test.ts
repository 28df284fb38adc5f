import { expect, test } from "vitest";
import { byDocument, type Impact } from "./documents";

const impact = (artifact_id: string, decision_id: string, items: string[], only_live = false) =>
  ({
    artifact_id,
    decision_id,
    only_live,
    stale: only_live,
    publications: items.map((item_id) => ({ item_id })),
  }) as Impact;

test("a document that was refreshed and not published again is one, in either order", () => {
  const both = [impact("prd", "old", ["page"], true), impact("prd", "new", [])];
  for (const impacts of [both, both.toReversed()])
    expect(byDocument(impacts)).toMatchObject([
      { decision_id: "new", live_on: "old", stale: true, publications: [{ item_id: "page" }] },
    ]);
});

test("an issue under two decisions is listed once, and other documents stay apart", () => {
  const found = byDocument([
    impact("stories", "new", ["US-1"]),
    impact("prd", "new", []),
    impact("stories", "old", ["US-1", "US-2"]),
  ]);
  expect(found.map((each) => [each.artifact_id, each.publications.length, each.live_on])).toEqual([
    ["stories", 2, undefined],
    ["prd", 0, undefined],
  ]);
});
