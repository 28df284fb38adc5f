/** A decision's scope and tags, which are saved as they are changed. */
import { X } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { useDecisions } from "../api/decisionCopy";
import type { Decision } from "../api/queries";
import { useAction } from "../api/useAction";
import { humanised } from "../ui/words";
import { amend, useTags } from "./queries";

const USUAL_SCOPES = [
  "general",
  "user_stories",
  "technical_requirements",
  "architecture",
  "stakeholders",
  "timeline",
  "success_metrics",
  "out_of_scope",
];

/** The usual scopes and the project's own, as the options of a select. */
export function useScopes(project: string) {
  const own = useDecisions(project).data?.map((each) => each.scope) ?? [];
  return [...new Set([...USUAL_SCOPES, ...own])].map((each) => [each, humanised(each)] as const);
}

export const tagsIn = (typed: string) => typed.split(/[\s,;#]+/).filter(Boolean);

export function ScopePicker({ decision }: { decision: Decision }) {
  const save = useAction((scope: string) => amend(decision, { scope }));
  return (
    <select
      className="inline"
      aria-label={`Scope of ${decision.ref}`}
      value={save.isPending ? save.variables : decision.scope}
      onChange={(event) => save.mutate(event.target.value)}
    >
      {useScopes(decision.project_id).map(([scope, name]) => (
        <option key={scope} value={scope}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function TagPicker({ decision, named = [] }: { decision: Decision; named?: string[] }) {
  const { tags, ref } = decision;
  const save = useAction((tags: string[]) => amend(decision, { tags }));
  const others = useTags(decision.project_id).filter((tag) => !tags.includes(tag));
  return (
    <>
      {tags.map((tag) => (
        <Chip
          key={tag}
          remove={`Remove the tag ${tag}`}
          onRemove={() => save.mutate(tags.filter((each) => each !== tag))}
        >
          #{tag}
        </Chip>
      ))}
      {named.map((tag) => (
        <button
          key={tag}
          type="button"
          className="chip"
          onClick={() => save.mutate([...tags, tag])}
        >
          + #{tag}
        </button>
      ))}
      <Adder
        label={`Add a tag to ${ref}`}
        placeholder="Add a tag"
        options={others.map((tag) => [tag])}
        onAdd={(typed) => save.mutateAsync([...tags, ...tagsIn(typed)])}
      />
    </>
  );
}

type ChipProps = { remove: string; onRemove?: () => void; children: ReactNode };

export const Chip = ({ remove, onRemove, children }: ChipProps) => (
  <span className="chip">
    {children}
    {onRemove && (
      <button type="button" aria-label={remove} title={remove} onClick={onRemove}>
        <X />
      </button>
    )}
  </span>
);

type AdderProps = {
  label: string;
  placeholder: string;
  options: [value: string, description?: string][];
  onAdd: (typed: string) => Promise<unknown>;
};

/** Adds what was typed on Enter, or what was picked from its list. A refusal keeps the text. */
export function Adder({ label, placeholder, options, onAdd }: AdderProps) {
  const [typed, setTyped] = useState("");
  const list = useId();
  function add(text: string) {
    if (!text.trim()) return;
    setTyped("");
    onAdd(text.trim()).catch(() => setTyped(text));
  }
  return (
    <>
      <input
        className="inline"
        aria-label={label}
        autoComplete="off"
        {...{ placeholder, list }}
        value={typed}
        onChange={({ target: { value }, nativeEvent }) => {
          const { inputType = "insertReplacementText" } = nativeEvent as Partial<InputEvent>;
          const isPicked = inputType === "insertReplacementText";
          isPicked && options.some(([each]) => each === value) ? add(value) : setTyped(value);
        }}
        onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && add(typed)}
      />
      <datalist id={list}>
        {options.map(([value, description]) => (
          <option key={value} value={value} label={description} />
        ))}
      </datalist>
    </>
  );
}
