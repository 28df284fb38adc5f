/**
 * What a change can touch, and so what is read again after it. Both tables only narrow:
 * a route that is not listed touches everything, and a query that is not listed shows everything.
 */
export const EVERYTHING = [
  "decisions",
  "questions",
  "documents",
  "sources",
  "sessions",
  "settings",
  "project",
] as const;

export type Area = (typeof EVERYTHING)[number];

/** The server tells of a change to these, whoever made it. */
export const WATCHED = ["decisions", "questions", "documents", "sources", "project"] as const;

/** The first match counts. */
const WRITES: [RegExp, readonly Area[]][] = [
  [/^POST \/memory\/(search|passages)$|\/seen$|\/uploads\//, []],
  [/^\w+ \/(settings|templates|connections|tokens|preferences|feedback)\b/, ["settings"]],
  // What a message changes is known only when its events come.
  [/^POST \/sessions\/[^/]+\/messages$/, ["sessions"]],
  [
    /^(POST|PUT) (\/sessions\/[^/]+)?\/artifacts\b|^DELETE \/artifacts\/[^/]+\//,
    ["documents", "sessions"],
  ],
  // The server says whether these changed one of the other kind too.
  [/^(POST|PUT) (\/sessions\/[^/]+)?\/decisions\b/, ["decisions", "sessions"]],
  [/^(POST|PUT) (\/sessions\/[^/]+)?\/questions\b/, ["questions", "sessions"]],
  [/^POST \/proposals(\/dismiss)?$|^PUT \/proposals\//, ["sources"]],
];

/** By the first part of a query's key. */
const READS: [string[], readonly Area[]][] = [
  [["about", "connections", "settings", "templates", "tokens"], ["settings"]],
  [["members", "invitations", "people", "review rules", "brief"], ["project"]],
  [
    ["projects", "sessions", "recent sessions"],
    ["project", "sessions"],
  ],
  [
    ["decisions", "past decisions", "attention", "unanswered", "conflicts", "dependants"],
    ["decisions"],
  ],
  [["questions"], ["questions", "project"]],
  [["answered questions"], ["questions", "decisions", "project"]],
  [["sources", "source", "source versions"], ["sources"]],
  [
    ["proposals", "proposal count"],
    ["sources", "decisions"],
  ],
  [["decision", "artifacts", "open", "open counts", "changes", "waiting"], WATCHED],
  // It finds changes by itself, and is read before the rest.
  [["activity"], []],
];

/** These are kept current by what the server tells, so coming back to a screen reads none again. */
export const FOLLOWED = [
  "decisions",
  "past decisions",
  "attention",
  "questions",
  "answered questions",
  "sources",
  "proposals",
  "proposal count",
  "artifacts",
  "open",
  "open counts",
];

export function touchedBy(method: string, path: string): readonly Area[] {
  if (method === "GET") return [];
  const request = `${method} ${path.replace(/^\/api/, "")}`;
  return WRITES.find(([route]) => route.test(request))?.[1] ?? EVERYTHING;
}

export function shows(query: unknown, areas: readonly Area[]): boolean {
  const shown = READS.find(([names]) => names.includes(`${query}`))?.[1] ?? EVERYTHING;
  return shown.some((each) => areas.includes(each));
}

let writes = 0;
const lastWritten = new Map<Area, number>();

export function noteRequest(method: string, path: string) {
  for (const area of touchedBy(method, path)) lastWritten.set(area, ++writes);
}

/** Gives a function that tells what has been written to since now. */
export function watchWrites(): () => Area[] {
  const from = writes;
  return () => EVERYTHING.filter((area) => (lastWritten.get(area) ?? 0) > from);
}
