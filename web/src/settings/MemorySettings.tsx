import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, read, type Schemas } from "../api/client";
import { useAction } from "../api/useAction";
import { AGENTS } from "../ui/agents";
import { Button } from "../ui/Button";
import { Check, Select } from "../ui/fields";
import { Loaded } from "../ui/Loaded";

type Switches = { short_term: boolean; long_term: boolean };
type Settings = Schemas["MemorySettings"];
type Days = Settings["retention_days"];
type Change = (choices: Schemas["Choices"]) => void;

const RETENTIONS = [
  ["7", "7 days"],
  ["30", "30 days"],
  ["90", "90 days"],
] as const;
const STRATEGIES = [
  ["semantic", "Related facts"],
  ["summary", "Summaries"],
  ["user_preference", "Your review comments"],
] as const;
const AS_SUGGESTED = { short_term: null, long_term: null, strategy: null, retention_days: null };
const WRITER = {
  short: "Reads and leaves notes for the chat and the other writers.",
  long: "Follows your preferences, and learns from your reviews.",
};
const HINTS: Record<string, typeof WRITER> = {
  orchestrator: {
    short: "Remembers what was said earlier in the session.",
    long: "Follows your preferences, and learns from your chats.",
  },
  research: {
    short: "Uses this session’s messages and notes, and quotes your sources.",
    long: "Follows your preferences, and uses earlier sessions.",
  },
  confluence: WRITER,
  jira: WRITER,
};

/** Long-term memory needs short-term memory, so the one goes off with the other. */
const shortTerm = (on: boolean): Partial<Switches> =>
  on ? { short_term: true } : { short_term: false, long_term: false };

/** The settings as they will be, so that a switch moves at once. */
function expected(now: Settings, { agents = {}, ...rest }: Schemas["Choices"]): Settings {
  const given = (choices = {}) =>
    Object.fromEntries(Object.entries(choices).filter(([, value]) => value !== null));
  const each = Object.entries(now.agents).map(([name, own]) => [
    name,
    { ...own, ...given(agents[name]) },
  ]);
  return { ...now, ...given(rest), agents: Object.fromEntries(each) };
}

export function MemorySettings() {
  const settings = useQuery({
    queryKey: ["settings"],
    queryFn: () => read(api.GET("/api/settings")),
  });
  return (
    <section className="stack">
      <h2>Memory</h2>
      <Loaded query={settings}>{(saved) => <Choices saved={saved} />}</Loaded>
    </section>
  );
}

function Choices({ saved }: { saved: Settings }) {
  const [wanted, setWanted] = useState<Settings>();
  const save = useAction((body: Schemas["Choices"]) => read(api.PUT("/api/settings", { body })));
  const now = wanted ?? saved;
  const change: Change = (choices) => {
    setWanted(expected(now, choices));
    save.mutate(choices, { onSettled: () => setWanted(undefined) });
  };
  return (
    <>
      <Check
        label="Short-term memory"
        hint="Remember what is said within a session."
        value={now.short_term}
        onChange={(on) => change(shortTerm(on))}
      />
      <Check
        label="Long-term memory"
        hint="Learn from one session for the next, and follow your preferences."
        value={now.long_term}
        onChange={(long_term) => change({ long_term })}
      />
      <Select
        label="Keep unused feedback, shared notes and learned preferences for"
        hint="Preferences that you stated never expire, nor do conversations, decisions and documents."
        options={RETENTIONS}
        value={String(now.retention_days)}
        onChange={(days) => change({ retention_days: Number(days) as Days })}
      />
      <details>
        <summary>Choose for the chat, research and each writer</summary>
        <div className="list">
          {Object.keys(AGENTS).map((agent) => (
            <AgentRow key={agent} agent={agent} all={now} change={change} />
          ))}
        </div>
      </details>
    </>
  );
}

function AgentRow({ agent, all, change }: { agent: string; all: Settings; change: Change }) {
  const own = all.agents[agent];
  const look = AGENTS[agent];
  if (!own || !look) return null;
  const choose = (choices: Schemas["AgentChoices"]) => change({ agents: { [agent]: choices } });
  const suggested = JSON.stringify(own) === JSON.stringify(all.suggested[agent]);
  const [short, long] = [all.short_term && own.short_term, all.long_term && own.long_term];
  const hints = HINTS[agent];
  return (
    <fieldset className="agent" aria-label={look.name}>
      <div className="row">
        <look.icon />
        <p className="strong grow">{look.name}</p>
        {suggested ? (
          <small>As suggested</small>
        ) : (
          <Button small onClick={() => choose(AS_SUGGESTED)}>
            Use the suggestion
          </Button>
        )}
      </div>
      <div className="pair">
        <Check
          label="Short-term"
          hint={hints?.short}
          disabled={!all.short_term}
          value={short}
          onChange={(on) => choose(shortTerm(on))}
        />
        <Check
          label="Long-term"
          hint={hints?.long}
          disabled={!all.long_term}
          value={long}
          onChange={(long_term) => choose({ long_term })}
        />
        {short && (
          <Select
            label="Keeps its unused notes and feedback for"
            options={[["", `${all.retention_days} days, as above`], ...RETENTIONS]}
            value={String(own.retention_days ?? "")}
            onChange={(days) => choose({ retention_days: days ? (Number(days) as Days) : null })}
          />
        )}
        {long && (
          <Select
            label="Also recalls"
            options={STRATEGIES}
            value={own.strategy}
            onChange={(strategy) => choose({ strategy })}
          />
        )}
      </div>
    </fieldset>
  );
}
