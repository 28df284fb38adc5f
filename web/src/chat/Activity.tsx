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

export function ChildActivity({ event }: { event: EventOf<"child"> }) {
  const { name, icon } = AGENTS[event.agent] ?? { name: event.agent, icon: Bot };
  // The document's own screen has the details.
  const text = event.status === "failed" ? explanationOf(event.detail).plain : event.detail;
  return <Activity icon={icon} kind={name} text={text} state={event.status} />;
}
