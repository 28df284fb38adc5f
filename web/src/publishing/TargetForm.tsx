import { RotateCw, Send } from "lucide-react";
import { api, once, read, type Schemas } from "../api/client";
import type { Artifact } from "../api/queries";
import { useAction } from "../api/useAction";
import { TARGETS } from "../documents/labels";
import { useSandbox } from "../shell/Setup";
import { Button } from "../ui/Button";
import { useDraft } from "../ui/drafts";
import { Select, TextField } from "../ui/fields";
import { Failure, Notice, Warnings } from "../ui/Notice";
import { count } from "../ui/words";
import { JiraFields } from "./JiraFields";
import { reasonOf, waitingItems } from "./labels";
import { type Config, configOf, fieldsOf, shown } from "./target";
import { useTargetCheck } from "./useTargetCheck";

type Props = { artifact: Artifact; state: Schemas["Publishing"]; preview?: Schemas["Preview"] };

export function TargetForm({ artifact, state, preview }: Props) {
  const { artifact_id, version, publish_target: target } = artifact;
  const place = target === "jira" ? "project" : "space";
  const sandbox = useSandbox(state.site);
  const remembered = state.target_config ?? (sandbox ? { [place]: "DEMO" } : {});
  const [config, setConfig] = useDraft<Config>(`target.${artifact_id}`, remembered);
  const check = useTargetCheck(artifact, state, config);
  const problem = check.found?.problem ?? state.problem;
  const asked = problem?.required_fields ?? [];
  const issueTypes = problem?.issue_types ?? [];
  const retrying = artifact.status === "publish_failed";
  const publish = useAction(
    (target_config: Config | null, key) =>
      read(
        api.POST(`/api/artifacts/{artifact_id}/${retrying ? "retry-publish" : "publish"}`, {
          params: { path: { artifact_id }, header: once(key) },
          body: { target_config, version },
        }),
      ),
    { showsError: true, subject: artifact_id, done: () => setConfig(null) },
  );
  const field = (name: string) => ({
    value: shown(config[name]),
    onChange: (value: string) => setConfig({ ...config, [name]: value }),
  });
  const was = shown(artifact.target_config?.[place]).toUpperCase();
  const moved =
    !!artifact.external_id &&
    !state.other_site &&
    was !== shown(config[place]).trim().toUpperCase();
  const asksFirst = waitingItems(artifact).length > 0;

  return (
    <form
      className="card stack"
      onBlur={check.again}
      onSubmit={(event) => {
        event.preventDefault();
        publish.mutate(target === "none" ? null : configOf(config, asked));
      }}
    >
      <h2>
        {target === "none" ? "Mark as final" : `Publish version ${version} to ${TARGETS[target]}`}
      </h2>
      {target === "none" && (
        <p className="muted">This document has no target, so nothing is sent anywhere.</p>
      )}
      {target === "confluence" && (
        <>
          <div className="pair">
            <TextField label="Space key" required {...field("space")} />
            <TextField
              label="Parent page or folder"
              optional
              placeholder="Its link or id"
              {...field("parent_page_id")}
            />
          </div>
          <details open={!!remembered.page_id}>
            <summary>Take over an existing page</summary>
            <TextField
              label="Page to take over"
              optional
              placeholder="Its link or id"
              hint="You are asked again before its text is replaced."
              {...field("page_id")}
            />
          </details>
        </>
      )}
      {target === "jira" && (
        <div className="pair">
          <TextField label="Project key" required {...field("project")} />
          <TextField
            label="Existing epic"
            optional
            placeholder="For stories that name none"
            {...field("epic_key")}
          />
        </div>
      )}
      {check.found?.problem && (
        <Notice tone="warning" role="status" title={reasonOf(check.found.problem)} />
      )}
      <Warnings title="Worth knowing" lines={check.found?.notes ?? []} />
      {target === "jira" && (
        <>
          {issueTypes.length > 0 ? (
            <Select
              label="Issue type"
              required
              options={[["", "Choose…"], ...issueTypes.map((each) => [each, each] as const)]}
              {...field("issue_type")}
            />
          ) : (
            "issue_type" in config && (
              <TextField label="Issue type" optional {...field("issue_type")} />
            )
          )}
          <JiraFields
            asked={asked}
            values={fieldsOf(config)}
            onChange={(fields) => setConfig({ ...config, fields })}
          />
        </>
      )}
      {moved && target !== "none" && (
        <Notice
          tone="warning"
          title={`This was published in ${was}. In another ${place} it is created anew, and the old copy stays.`}
        />
      )}
      <Failure error={publish.error} />
      <div className="row">
        <Button
          type="submit"
          kind={asksFirst ? "plain" : "primary"}
          icon={retrying ? RotateCw : Send}
          busy={publish.isPending}
        >
          {retrying ? "Retry" : target === "none" ? "Mark as final" : "Publish"}
        </Button>
        {asksFirst && <span className="muted">Looks again, without your answer.</span>}
        {preview && !moved && !asksFirst && target !== "none" && (
          <span className="muted">{effectOf(preview, target)}</span>
        )}
      </div>
    </form>
  );
}

function effectOf({ items }: Schemas["Preview"], target: string): string {
  const effects = (["create", "update"] as const).flatMap((change) => {
    const number = items.filter((each) => each.change === change).length;
    return number ? [`${change} ${count(number, target === "jira" ? "issue" : "page")}`] : [];
  });
  return effects.length ? `This will ${effects.join(" and ")}.` : "Nothing has changed.";
}
