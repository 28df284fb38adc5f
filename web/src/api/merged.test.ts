import { expect, test } from "vitest";
import { merged } from "./merged";

const decision = (number: number, day: number, status = "active") => ({
  decision_id: `id${number}`,
  ref: `D-${number}`,
  status,
  decided_at: `2026-03-0${day}T12:00:00Z`,
});

test("a change takes the old one's place, an erased one goes, and the order is by day", () => {
  const held = [decision(1, 2), decision(2, 2), decision(9, 3)];
  const changed = [decision(11, 1), decision(10, 3), decision(2, 2, "erased")];
  expect(merged(held, [...changed, decision(1, 2, "superseded")])).toEqual([
    decision(11, 1),
    decision(1, 2, "superseded"),
    decision(9, 3),
    decision(10, 3),
  ]);
});

test("with no change, the list is the same one, so nothing is drawn again", () => {
  const held = [decision(1, 1)];
  expect(merged(held, [])).toBe(held);
});
