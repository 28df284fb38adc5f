import { expect, test } from "vitest";
import { type Event, endingOf, isAnswering, pickedIn, timeline } from "./timeline";

const inTurn = (turn_id: string, ...events: object[]) =>
  events.map((each, seq) => ({ seq, turn_id, options: [], ...each }) as unknown as Event);

const asked = { type: "message", text: "Why?" };
const pieces = ["Be", "cause"].map((text) => ({ type: "text", text }));
const reply = { type: "reply", text: "Because." };
const failed = { type: "turn_failed", error: "Cut off." };

test("pieces are joined until the reply takes their place", () => {
  expect(timeline(inTurn("a", asked, ...pieces))).toMatchObject([asked, { text: "Because" }]);
  expect(timeline(inTurn("a", asked, ...pieces, reply))).toMatchObject([asked, reply]);
});

test("an answer that was cut off is shown once, above the cause", () => {
  const events = inTurn("a", asked, ...pieces, failed);
  expect(timeline(events)).toMatchObject([asked, { text: "Because" }, failed]);
  expect(isAnswering(events)).toBe(false);
});

test("only the message that was refused is handed back", () => {
  const events = [
    ...inTurn("a", asked, { ...reply, refused: true }),
    ...inTurn("b", asked, reply),
    ...inTurn("c", asked),
  ];
  const endings = ["a", "b", "c", undefined].map((turn) => endingOf(events, turn));
  expect(endings).toEqual(["refused", "taken", undefined, undefined]);
  expect(isAnswering(events)).toBe(true);
});

test("a pick answers its whole choice, unless its turn failed", () => {
  const offered = inTurn("a", { ...reply, options: [{ option_id: "yes", choice_id: "which" }] });
  const pick = { ...asked, option_id: "yes" };
  expect([...pickedIn([...offered, ...inTurn("b", pick)])]).toEqual(["yes", "which"]);
  expect([...pickedIn([...offered, ...inTurn("b", pick, failed)])]).toEqual([]);
});
