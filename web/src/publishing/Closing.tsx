import { useState } from "react";
import { api, once, read, type Schemas } from "../api/client";
import type { Artifact } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { Button } from "../ui/Button";
import { Select } from "../ui/fields";
import { Failure, Notice } from "../ui/Notice";
import { Outside } from "../ui/Outside";
import { count } from "../ui/words";

type ChoiceProps = {
  label: string;
  names: string[];
  value: string;
  onChange: (name: string) => void;
};

/** Names the one transition that there is, or asks which of several. */
export function TransitionChoice({ label, names, value, onChange }: ChoiceProps) {
  if (names.length === 1) return <p className="muted">{`${label} ${names[0]}.`}</p>;
  const options = new Map([["", "Choose…"], ...names.map((name) => [name, name] as const)]);
  return <Select label={label} required options={[...options]} value={value} onChange={onChange} />;
}

type Props = { artifact: Artifact; issues: Schemas["Closable"][] };

/** The open issues of removed stories, which are closed only on the PM's word. */
export function Closing({ artifact: { artifact_id, version }, issues }: Props) {
  const canClose = useCan("editor");
  const [chosen, setChosen] = useState<Record<string, string>>({});
  const close = useAction(
    (answers: Schemas["Answer"][], key) =>
      read(
        api.POST("/api/artifacts/{artifact_id}/settle", {
          params: { path: { artifact_id }, header: once(key) },
          body: { answers, version },
        }),
      ),
    { showsError: true, done: () => setChosen({}) },
  );
  if (issues.length === 0 || !canClose) return null;
  const answers = issues.flatMap(({ item_id, transitions }) =>
    transitions
      .filter((name) => name === chosen[item_id])
      .map((transition) => ({ item_id, action: "close" as const, transition })),
  );
  return (
    <Notice title={`${count(issues.length, "issue")} no longer needed, and still open in Jira`}>
      {issues.map(({ item_id, title, external_id, external_url, status, transitions }) => (
        <div key={item_id} className="closable">
          <p className="grow">
            <Outside href={external_url}>{external_id}</Outside> {title}
            <small>{status}</small>
          </p>
          {transitions.length === 0 ? (
            <span className="muted">This account cannot close it from here.</span>
          ) : (
            <select
              aria-label={`What to do with ${external_id}`}
              value={chosen[item_id] ?? ""}
              onChange={({ target }) => setChosen({ ...chosen, [item_id]: target.value })}
            >
              <option value="">Leave it open</option>
              {transitions.map((name) => (
                <option key={name} value={name}>{`Close as ${name}`}</option>
              ))}
            </select>
          )}
        </div>
      ))}
      <Failure error={close.error} />
      {answers.length > 0 && (
        <div className="row">
          <Button small kind="primary" busy={close.isPending} onClick={() => close.mutate(answers)}>
            Close {count(answers.length, "issue")}
          </Button>
        </div>
      )}
    </Notice>
  );
}
