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

/** What a teammate or a chat may change, but for decisions: the server tells of those apart. */
export const OTHER_WORK: Area[] = ["questions", "documents", "sources", "sessions", "project"];

/** The first match counts. */
const WRITES: [RegExp, readonly Area[]][] = [
  [/^POST \/memory\/(search|passages)$|\/seen$|\/uploads\//, []],
  [/^\w+ \/(settings|templates|connections|tokens|preferences|feedback)\b/, ["settings"]],
  // What a message changes is known only when its events come.
  [/^POST \/sessions\/[^/]+\/messages$/, ["sessions"]],
  [/^POST (\/sessions\/[^/]+)?\/questions$|\/assignee$/, ["questions", "sessions"]],
  [
    /^(POST|PUT) (\/sessions\/[^/]+)?\/artifacts\b|^DELETE \/artifacts\/[^/]+\//,
    ["documents", "sessions"],
  ],
  [
    /^(POST|PUT) (\/sessions\/[^/]+)?\/(decisions|questions)\b/,
    ["decisions", "questions", "sessions"],
  ],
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
  [["decisions", "unanswered", "conflicts", "dependants"], ["decisions"]],
  [
    ["questions", "answered questions"],
    ["questions", "decisions", "project"],
  ],
  [
    ["sources", "source", "source versions", "proposals", "proposal count"],
    ["sources", "decisions"],
  ],
  [
    ["artifacts", "open", "changes", "waiting"],
    ["decisions", "questions", "documents", "sources", "project"],
  ],
  // It finds changes by itself, and is read before the rest.
  [["activity"], []],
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
