import {
  CircleHelp,
  GitFork,
  Lock,
  type LucideIcon,
  MessageSquare,
  Scale,
  Telescope,
} from "lucide-react";
import { can, type Role } from "../api/role";
import { humanised, linesOf } from "../ui/words";

type Mode = { name: string; icon: LucideIcon; prompt: string; reasoned?: boolean; least?: Role };

/** What a message can be. A key that `Composer` has no route for is the name of a command. */
export const MODES = {
  say: { name: "Message", icon: MessageSquare, prompt: "Talk it through, or ask why…" },
  decide: {
    name: "Decision",
    icon: GitFork,
    prompt: "What did you decide?",
    reasoned: true,
    least: "editor",
  },
  constraint: {
    name: "Constraint",
    icon: Lock,
    prompt: "What must hold?",
    reasoned: true,
    least: "editor",
  },
  choose: {
    name: "Options",
    icon: Scale,
    prompt: "The alternatives, one on each line",
    least: "editor",
  },
  question: {
    name: "Question",
    icon: CircleHelp,
    prompt: "What is still open?",
    least: "reviewer",
  },
  research: { name: "Research", icon: Telescope, prompt: "What should be looked into?" },
} satisfies Record<string, Mode>;

export type ModeKey = keyof typeof MODES;
export type Typed = { mode: ModeKey; text: string; reason: string };

export const modesFor = (role?: Role) =>
  Object.entries<Mode>(MODES).filter(([, { least = "viewer" }]) => can(role, least)) as [
    ModeKey,
    Mode,
  ][];

export const isReasoned = (mode: ModeKey) => "reasoned" in MODES[mode];

/** The reason is typed after the word “because”, and has to read well without it. */
export const reasonOf = ({ reason }: Typed) => reason.trim().replace(/^of\s/, "because $&");

export function messageOf({ mode, text }: Typed): string {
  if (mode === "say") return text;
  if (mode !== "choose") return `/${mode} ${text.trim()}`;
  const alternatives = linesOf(text);
  if (alternatives.length < 2) throw new Error("Write two or more options, one on each line.");
  return `/choose ${alternatives.map((each) => each.replaceAll("|", "\\|")).join(" | ")}`;
}

/** A sent message as its label and words, so that a command does not show as one. */
export function labelled(message: string): { label?: string; text: string } {
  const [, command = "", text = ""] = /^\/([a-z]+) (.*)$/s.exec(message) ?? [];
  if (command === "goal" || command === "resolve") return { label: humanised(command), text };
  if (command === "why") return { label: "Why?", text };
  if (command === "choose") {
    return { label: MODES.choose.name, text: text.replaceAll(" | ", "\n").replaceAll("\\|", "|") };
  }
  const known = command !== "say" && Object.hasOwn(MODES, command);
  return known ? { label: MODES[command as ModeKey].name, text } : { text: message };
}
