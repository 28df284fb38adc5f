import { afterEach, expect, test, vi } from "vitest";

afterEach(() => vi.unstubAllEnvs());

/** Its formats take the zone when the module loads. */
function wordsIn(zone: string) {
  vi.stubEnv("TZ", zone);
  vi.resetModules();
  return import("./words");
}

test.each([
  ["Pacific/Auckland", "2026-01-31T20:00:00Z", "Feb 1, 2026", "2026-02-01"],
  ["America/Los_Angeles", "2026-01-31T03:00:00+00:00", "Jan 30, 2026", "2026-01-30"],
])("in %s, %s is on %s", async (zone, at, shown, inField) => {
  const { dayOf, isoDay } = await wordsIn(zone);
  expect([dayOf(at), isoDay(new Date(at))]).toEqual([shown, inField]);
});

test.each(["Pacific/Kiritimati", "Pacific/Pago_Pago"])("a bare day stays in %s", async (zone) => {
  const { dayOf } = await wordsIn(zone);
  expect(["2026-01-31", "2026-01-31T12:00:00Z"].map(dayOf)).toEqual([
    "Jan 31, 2026",
    "Jan 31, 2026",
  ]);
});
