import {
  Archive,
  BookmarkPlus,
  Bot,
  Brain,
  Eraser,
  Heart,
  Lightbulb,
  type LucideIcon,
  ScanSearch,
  Share2,
  ThumbsUp,
  Wrench,
} from "lucide-react";
import { Cited } from "../text/Cited";
import { AGENTS } from "../ui/agents";
import { Spinner } from "../ui/Button";
import { explanationOf } from "../ui/explanation";
import type { EventOf } from "./timeline";

type Props = { icon: LucideIcon; kind: string; text: string; state?: string };

/** One quiet line about work that went on beside the conversation. */
export function Activity({ icon: Icon, kind, text, state = "" }: Props) {
  return (
    <p className={`activity ${state}`}>
      <Icon />
      <span>
        <b>{kind}</b> <Cited text={text} />
      </span>
      {state === "started" && <Spinner />}
    </p>
  );
}

const OPERATIONS: [RegExp, LucideIcon][] = [
  [/preference/, Heart],
  [/feedback/, ThumbsUp],
  [/store_context|share/, Share2],
  [/search|query|recall/, ScanSearch],
  [/learn|extract/, Lightbulb],
  [/promote|archive|snapshot|consolidate/, Archive],
  [/store|append|remember/, BookmarkPlus],
  [/forget/, Eraser],
];

export function MemoryActivity({ event }: { event: EventOf<"memory"> }) {
  const icon = OPERATIONS.find(([names]) => names.test(event.operation))?.[1] ?? Brain;
  return <Activity icon={icon} kind="Memory" text={event.detail} />;
}

const STEPS: [RegExp, string][] = [
  [/^write_ledger$/, "Recording"],
  [/^(propose_change|offer_options)$/, "Preparing a choice"],
  [/^(start_draft|request_revision)$/, "Asking the writer"],
  [/^research$/, "Looking into it"],
  [/^set_plan$/, "Planning"],
  [/^(read|query_ledger)$/, "Reading the project"],
  [/search|query|recall|load|get|list/, "Looking through memory"],
  [/remember|store|save|promote/, "Taking a note"],
];

export function ToolActivity({ event }: { event: EventOf<"tool"> }) {
  const step = STEPS.find(([names]) => names.test(event.name))?.[1] ?? "Working";
  return <Activity icon={Wrench} kind={step} text="" />;
}

export function ChildActivity({ event }: { event: EventOf<"child"> }) {
  const { name, icon } = AGENTS[event.agent] ?? { name: event.agent, icon: Bot };
  // The document's own screen has the details.
  const text = event.status === "failed" ? explanationOf(event.detail).plain : event.detail;
  return <Activity icon={icon} kind={name} text={text} state={event.status} />;
}
