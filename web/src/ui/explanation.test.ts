import { expect, test } from "vitest";
import { explanationOf, refusedField } from "./explanation";

test("details are set apart", () => {
  expect(explanationOf("It timed out. Try again. Details: WHYLEDGER_X is 5. Raise it.")).toEqual({
    plain: "It timed out. Try again.",
    details: "WHYLEDGER_X is 5. Raise it.",
  });
});

test("a sentence about a variable is one of the details", () => {
  expect(explanationOf("Jira refused the token. Check WHYLEDGER_ATLASSIAN_TOKEN.")).toEqual({
    plain: "Jira refused the token. Your admin needs to check how WhyLedger is set up.",
    details: "Check WHYLEDGER_ATLASSIAN_TOKEN.",
  });
});

test("a field of the target is named as in its form", () => {
  expect(explanationOf("DEMO-9 is a Task. Check epic_key.").plain).toBe(
    "DEMO-9 is a Task. Check the epic.",
  );
});

test("a PM's own words stay whole", () => {
  const message = "“Set MAX_RETRIES to 3” is already recorded.  See D-1.";
  expect(explanationOf(message)).toEqual({ plain: message });
});

test.each([
  [
    "summary: String should have at most 2000 characters.",
    "Summary: this is too long. Keep it to 2,000 characters.",
  ],
  [
    "inline_comments.0.comment: the text is blank; revisit_on: Field required.",
    "Comment: the text is blank; Revisit on: this is needed.",
  ],
  ["Line 3 has the unknown slot: {{a_b}}.", "Line 3 has the unknown slot: {{a_b}}."],
  ["notes.txt: it is empty.", "notes.txt: it is empty."],
])("the refusal %s", (detail, plain) => expect(refusedField(detail)).toBe(plain));
