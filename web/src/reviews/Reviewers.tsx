import { UserPlus, X } from "lucide-react";
import { api, read, type Schemas } from "../api/client";
import { type Artifact, ofArtifact } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { Badge, type Tone } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Check, TextArea } from "../ui/fields";
import { useDialog } from "../ui/useDialog";
import { useSubmit } from "../ui/useSubmit";
import { listOf, useMyId, useWho } from "./people";
import { useReviewers } from "./queries";

type Request = Schemas["ReviewRequest"];
type Person = Schemas["ReviewState"]["authors"][number];

const STATES: Record<Request["state"], [string, Tone]> = {
  waiting: ["Waiting", "accent"],
  approve: ["Approved", "success"],
  request_revision: ["Asked for changes", "warning"],
  reject: ["Rejected", "danger"],
  lapsed: ["Can no longer review", "warning"],
  closed: ["No longer needed", "plain"],
};

/** Who wrote this version, and who is to review it. Someone who works alone sees none of it. */
export function Reviewers({ artifact }: { artifact: Artifact }) {
  const state = useReviewers(artifact);
  const [mayAsk, who, me] = [useCan("editor"), useWho(), useMyId()];
  const dialog = useDialog<"ask">();
  if (!state || !artifact.version) return null;
  const { authors, approved_by, requests, can_be_asked, needs_two, refusal } = state;
  const isAlone = [...authors, ...approved_by].every((each) => each.user_id === me);
  if (isAlone && !requests.length && !can_be_asked.length && !refusal) return null;
  const isAsked = (user_id?: string) =>
    requests.some((x) => x.state === "waiting" && x.reviewer === (user_id ?? x.reviewer));
  const others = can_be_asked.filter((each) => !isAsked(each.user_id));
  const names = (some: Person[]) => listOf(some.map((each) => who(each.user_id, each.name)));
  return (
    <section aria-label="Review" className="reviewers">
      <h2>Review</h2>
      <small>
        Written by {names(authors)}.
        {approved_by.length > 0 && ` Approved by ${names(approved_by)}.`}
      </small>
      {requests.map((each) => (
        <Asked key={each.reviewer} request={each} />
      ))}
      {refusal
        ? !isAsked() && <p>{refusal}</p>
        : needs_two && <p>Everyone who could approve this is an author, so two of them must.</p>}
      {mayAsk && others.length > 0 && (
        <Button small icon={UserPlus} onClick={dialog.opener("ask")}>
          Ask for review
        </Button>
      )}
      {dialog.open && <AskDialog artifact={artifact} people={others} onClose={dialog.close} />}
    </section>
  );
}

function Asked({ request }: { request: Request }) {
  const { artifact_id, reviewer, reviewer_name, state, note, asked_by_name } = request;
  const isMine = reviewer === useMyId();
  const mayWithdraw = useCan(isMine ? "reviewer" : "editor");
  const withdraw = useAction(() =>
    read(
      api.DELETE("/api/artifacts/{artifact_id}/reviewers/{user_id}", {
        params: { path: { artifact_id, user_id: reviewer } },
      }),
    ),
  );
  return (
    <div>
      <p className="row">
        <span className="strong grow">{reviewer_name}</span>
        <Badge tone={STATES[state][1]}>{STATES[state][0]}</Badge>
        {["waiting", "lapsed"].includes(state) && mayWithdraw && (
          <IconButton
            icon={X}
            label={isMine ? "Decline to review" : `Withdraw the request to ${reviewer_name}`}
            onClick={() => withdraw.mutate()}
          />
        )}
      </p>
      {note && state === "waiting" && (
        <p className="quoted typed muted">
          {asked_by_name}: {note}
        </p>
      )}
    </div>
  );
}

type AskProps = { artifact: Artifact; people: Person[]; onClose: () => void };

function AskDialog({ artifact: { artifact_id, version }, people, onClose }: AskProps) {
  const ids = people.map((each) => each.user_id);
  const form = useSubmit(
    `reviewers.${artifact_id}`,
    { chosen: ids.length === 1 ? ids : [], note: "" },
    async ({ chosen, note }) => {
      const reviewers = ids.filter((each) => chosen.includes(each));
      if (reviewers.length === 0) throw new Error("Choose at least one person.");
      const request = { ...ofArtifact(artifact_id), body: { reviewers, note, version } };
      return read(api.POST("/api/artifacts/{artifact_id}/reviewers", request));
    },
    onClose,
  );
  const { value: chosen, onChange: choose } = form.field("chosen");
  return (
    <Dialog title={`Ask for a review of version ${version}`} submit="Ask" {...form.dialog}>
      {people.map(({ user_id, name }) => (
        <Check
          key={user_id}
          label={name}
          value={chosen.includes(user_id)}
          onChange={(on) => choose(on ? [...chosen, user_id] : chosen.filter((x) => x !== user_id))}
        />
      ))}
      <TextArea label="What should they look at?" optional {...form.field("note")} />
    </Dialog>
  );
}
