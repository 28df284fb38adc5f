import { expect, test } from "vitest";
import { EVERYTHING, noteRequest, shows, touchedBy, watchWrites } from "./changes";

test.each([
  ["PUT /api/artifacts/{artifact_id}", "artifacts", "decisions"],
  ["POST /api/sessions/{session_id}/artifacts", "events", "sources"],
  ["POST /api/decisions/{decision_id}/keep", "unanswered", "members"],
  ["POST /api/decisions/{decision_id}/amend", "artifacts", "templates"],
  ["POST /api/decisions", "decisions", "questions"],
  ["POST /api/questions", "questions", "decisions"],
  ["POST /api/questions/{question_id}/resolve", "answered questions", "tokens"],
  ["POST /api/sessions/{session_id}/questions/{question_id}/resolve", "questions", "brief"],
  ["POST /api/sessions/{session_id}/messages", "events", "artifacts"],
  ["PUT /api/connections/model", "about", "artifacts"],
  ["POST /api/proposals/dismiss", "proposal count", "decisions"],
  ["POST /api/proposals/confirm", "decisions", "activity"],
  ["DELETE /api/sessions/{session_id}", "decisions", "activity"],
  ["DELETE /api/memory/{item_id}", "sources", "activity"],
])("after %s, %s is read again and %s is not", (request, read, left) => {
  const [method = "", path = ""] = request.split(" ");
  const areas = touchedBy(method, path);
  expect([shows(read, areas), shows(left, areas)]).toEqual([true, false]);
});

test("what nobody has listed is never left stale", () => {
  expect(touchedBy("POST", "/api/novelties")).toEqual(EVERYTHING);
  expect(EVERYTHING.filter((area) => !shows("novelties", [area]))).toEqual([]);
});

test("each of two actions that overlap learns of its own writes, and reads are none", () => {
  const slow = watchWrites();
  noteRequest("PUT", "/api/settings");
  const quick = watchWrites();
  noteRequest("GET", "/api/decisions");
  noteRequest("POST", "/api/memory/search");
  noteRequest("PUT", "/api/proposals/{proposal_id}");
  expect(quick()).toEqual(["sources"]);
  expect(slow()).toEqual(["sources", "settings"]);
});
