import { expect, test } from "vitest";
import { labelled, messageOf, modesFor } from "./modes";

test("options come back as they were typed", () => {
  const sent = messageOf({ mode: "choose", text: " Push | email \n\nSlack\n", reason: "" });
  expect(labelled(sent)).toEqual({ label: "Options", text: "Push | email\nSlack" });
});

test("one option is no choice", () => {
  expect(() => messageOf({ mode: "choose", text: "Push", reason: "" })).toThrow("two or more");
});

test("a viewer is offered nothing that writes", () => {
  expect(modesFor("viewer").map(([key]) => key)).toEqual(["say", "research"]);
});
