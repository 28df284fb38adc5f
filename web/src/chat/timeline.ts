import type { Schemas } from "../api/client";

export type Event = Schemas["Events"]["items"][number];
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

const RESULTS = ["decision", "plan", "question", "artifact", "child", "memory"];
const TOLD_BY_REPLY = [
  "write_ledger",
  "propose_change",
  "offer_options",
  "start_draft",
  "request_revision",
];

const ends = (event: Event) => event.type === "reply" || event.type === "turn_failed";

const jobOf = (event: EventOf<"child">) => `${event.agent} ${event.artifact_id ?? event.turn_id}`;

export const messagesByTurn = (events: Event[]) =>
  new Map(events.filter((each) => each.type === "message").map((each) => [each.turn_id, each]));

export const isFreeText = (message?: EventOf<"message">) =>
  !!message && !message.option_id && !/^\s*\//.test(message.text);

/** A message, or what the composer recorded without one. */
export const isFromPm = ({ type, turn_id }: Event) =>
  type === "message" || (!turn_id && (type === "decision" || type === "question"));

/** Whether a message is still waiting for its reply. */
export function isAnswering(events: Event[]): boolean {
  // Turns are answered in order, so only the last message can tell.
  const last = events.findLast((event) => event.type === "message");
  return !!last && !events.some((event) => ends(event) && event.turn_id === last.turn_id);
}

/** How a turn ended, or undefined while it has not. */
export function endingOf(events: Event[], turn?: string) {
  const end = events.findLast((event) => ends(event) && !!turn && event.turn_id === turn);
  return end && (end.type === "reply" && end.refused ? "refused" : "taken");
}

export function isWorking(events: Event[]): boolean {
  const latest = events.findLast((event) => event.type === "child");
  return isAnswering(events) || latest?.status === "started";
}

/** The events worth showing: each thing said once, and pieces of text joined. */
export function timeline(events: Event[]): Event[] {
  const isSaidElsewhere = saidElsewhereIn(events);
  const shown: Event[] = [];
  for (const event of events) {
    // A tool's result says more than its name.
    if (shown.at(-1)?.type === "tool" && RESULTS.includes(event.type)) shown.pop();
    if (isSaidElsewhere(event)) continue;
    const previous = shown.at(-1);
    if (event.type === "text" && previous?.type === "text" && previous.turn_id === event.turn_id) {
      shown[shown.length - 1] = { ...previous, text: previous.text + event.text };
    } else {
      shown.push(event);
    }
    if (event.type === "reply") {
      // The request for reasons is the reply's question, so it comes last.
      const at = shown.findLastIndex((x) => x.type === "reasons" && x.turn_id === event.turn_id);
      if (at >= 0) shown.push(...shown.splice(at, 1));
    }
  }
  return shown;
}

function saidElsewhereIn(events: Event[]) {
  const replies = new Map<Event["turn_id"], EventOf<"reply">>();
  const latest = new Map<string, Event>();
  const recorded = new Map<Event["turn_id"], number>();
  for (const event of events) {
    if (event.type === "decision" && event.change === "recorded") {
      recorded.set(event.turn_id, (recorded.get(event.turn_id) ?? 0) + 1);
    }
    if (event.type === "reply" && event.turn_id) replies.set(event.turn_id, event);
    if (event.type === "artifact") latest.set(event.artifact_id, event);
    if (event.type === "child") latest.set(jobOf(event), event);
  }
  return (event: Event) => {
    const reply = replies.get(event.turn_id);
    switch (event.type) {
      case "text":
      case "question":
      case "stale":
        return !!reply;
      case "tool":
        return !!reply && TOLD_BY_REPLY.includes(event.name);
      case "decision":
        // A reply lists several new decisions, and its form for the page leaves one to its card.
        if (event.turn_id && (recorded.get(event.turn_id) ?? 0) > 1) return true;
        return !!reply && !(reply.on_page && event.change === "recorded");
      case "artifact":
        return latest.get(event.artifact_id) !== event;
      case "child":
        if (event.status === "started") return latest.get(jobOf(event)) !== event;
        return event.status === "finished" && latest.has(event.artifact_id ?? "");
      default:
        return false;
    }
  };
}

/** The ids of the picked options and of their choices, less those whose turn failed. */
export function pickedIn(events: Event[]): Set<string> {
  const failed = new Set(events.filter((e) => e.type === "turn_failed").map((e) => e.turn_id));
  const picked = new Set(
    events.flatMap((event) =>
      event.type === "message" && event.option_id && !failed.has(event.turn_id)
        ? [event.option_id]
        : [],
    ),
  );
  for (const option of events.flatMap((event) => (event.type === "reply" ? event.options : []))) {
    if (option.choice_id && picked.has(option.option_id)) picked.add(option.choice_id);
  }
  return picked;
}

export const isAnswered = (option: Schemas["Option"], picked: Set<string>) =>
  picked.has(option.choice_id ?? option.option_id);

const REMINDED_FOR_REPLIES = 5;

/** A recent reply whose question the conversation has moved past. */
export function passedOver(events: Event[], picked: Set<string>) {
  const replies = events.filter((event) => event.type === "reply");
  const shownLast = new Set(replies.at(-1)?.options.map((option) => option.choice_id));
  return replies
    .slice(-1 - REMINDED_FOR_REPLIES, -1)
    .findLast(({ options }) =>
      options.some((x) => x.asks && !isAnswered(x, picked) && !shownLast.has(x.choice_id)),
    );
}
