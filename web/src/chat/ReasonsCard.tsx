import { MessageCircleQuestion } from "lucide-react";
import { useState } from "react";
import { api, read } from "../api/client";
import { useDecisions } from "../api/decisionCopy";
import { type Decision, ofDecision, type Project } from "../api/queries";
import { useAction } from "../api/useAction";
import { summaryOf } from "../decisions/labels";
import { Button } from "../ui/Button";
import { useForm } from "../ui/drafts";
import { TextField } from "../ui/fields";
import { count } from "../ui/words";
import { Activity } from "./Activity";
import type { EventOf } from "./timeline";

const giveReason = ({ decision_id, version }: Decision, reasoning: string) =>
  read(
    api.POST("/api/decisions/{decision_id}/amend", {
      ...ofDecision(decision_id),
      body: { version, reasoning },
    }),
  );

/** The one time that missing reasons are asked for: all together, while the draft is written. */
export function ReasonsCard({ event, project }: { event: EventOf<"reasons">; project: Project }) {
  const bare = (useDecisions(project.project_id).data ?? []).filter(
    (each) =>
      event.decision_ids.includes(each.decision_id) && each.status === "active" && !each.reasoning,
  );
  const form = useForm<Record<string, string>>(`reasons.${event.decision_ids[0]}`, {});
  const { values: typed, set: setTyped } = form;
  const [left, setLeft] = useState(false);
  const given = bare.filter((each) => typed[each.ref]?.trim());
  const save = useAction(
    async () => {
      for (const each of given) await giveReason(each, typed[each.ref] ?? "");
    },
    { done: form.clear },
  );
  if (bare.length === 0) return null;
  if (left) {
    const refs = bare.map((each) => each.ref).join(", ");
    return <Activity icon={MessageCircleQuestion} kind="No reason yet" text={refs} />;
  }
  return (
    <article className="card reasons-card" aria-label="Missing reasons">
      <header>
        <MessageCircleQuestion /> Why {bare.length === 1 ? "was this" : "were these"} decided?
      </header>
      <form
        onSubmit={(submitted) => {
          submitted.preventDefault();
          if (!save.isPending) save.mutate();
        }}
      >
        {bare.map((each) => (
          <TextField
            key={each.ref}
            label={`${each.ref}: ${summaryOf(each)}`}
            placeholder="Because…"
            value={typed[each.ref] ?? ""}
            onChange={(text) => setTyped({ ...typed, [each.ref]: text })}
          />
        ))}
        <div className="row">
          <Button small type="submit" busy={save.isPending} disabled={given.length === 0}>
            Save {given.length > 0 ? count(given.length, "reason") : "reasons"}
          </Button>
          <Button small kind="quiet" onClick={() => setLeft(true)}>
            Not now
          </Button>
          <small>The draft does not wait, and you will not be asked again.</small>
        </div>
      </form>
    </article>
  );
}
