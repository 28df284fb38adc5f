import { ArrowRightLeft, Copy, type LucideIcon, Scale, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api, read, type Schemas } from "../api/client";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { OnlyFor } from "../members/OnlyFor";
import { useMyId } from "../reviews/people";
import { sourcePath, to } from "../shell/paths";
import { Cited } from "../text/Cited";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { dayOf } from "../ui/words";
import { dissentText, type Proposal } from "./queries";

const LEFT_OUT = {
  repeated: "A repeat",
  replaced: "Replaced by a later one",
  superseded: "Superseded",
  rejected: "Rejected",
  undecided: "Not decided yet",
};

/** Where its quotation can be read. */
export function originOf({ project_id, source, artifact_id }: Proposal) {
  if (source) return sourcePath({ project_id, ...source }, source);
  return artifact_id ? to.document({ artifact_id }) : null;
}

export function ProposalText({ proposal }: { proposal: Proposal }) {
  const { source, decided_at, decided_by, speaker, decision_id, project_id } = proposal;
  const isTakenBack = proposal.dismissed_by === proposal.proposed_by;
  const dated = decided_at ?? (proposal.proposed_by && proposal.created_at);
  const href = originOf(proposal);
  const origin = source ? `${source.ref} · ${source.title}` : proposal.title;
  return (
    <div className="inbox-text">
      <p className="strong typed">
        {decision_id ? (
          <Link href={to.decision({ project_id, decision_id })}>{proposal.summary}</Link>
        ) : (
          proposal.summary
        )}{" "}
        {proposal.kind === "constraint" && <Badge>Constraint</Badge>}{" "}
        {proposal.skipped_because && <Badge>{LEFT_OUT[proposal.skipped_because]}</Badge>}
      </p>
      <small>
        {[
          dated ? dayOf(dated) : "No date",
          decided_by && `Decided by ${decided_by}`,
          proposal.tags.map((tag) => `#${tag}`).join(" "),
          proposal.proposed_by && `Proposed by ${proposal.proposed_by_name}`,
          proposal.dismissed_by &&
            (isTakenBack ? "Taken back" : `Dismissed by ${proposal.dismissed_by_name}`),
          proposal.found_by === "model" && "Found by the model",
        ]
          .filter(Boolean)
          .join(" · ")}
      </small>
      <dl>
        <Detail name="Why">{proposal.reasoning}</Detail>
        <Detail name="Turned down">{proposal.rejected_options.join("; ")}</Detail>
        <Detail name="Against">{dissentText(proposal.dissent)}</Detail>
      </dl>
      {origin && (
        <figure className="quoted muted">
          {proposal.quote.replace(/\.$/, "") !== proposal.summary && (
            <blockquote className="clamp">
              {speaker && `${speaker}: `}“{proposal.quote}”
            </blockquote>
          )}
          <figcaption>{href ? <Link href={href}>{origin}</Link> : origin}</figcaption>
        </figure>
      )}
      {proposal.repeats && <Relation icon={Copy} says="Repeats" other={proposal.repeats} />}
      {proposal.status === "open" && <Replacement proposal={proposal} />}
      {proposal.status === "open" && proposal.proposed_by && <TakeBack proposal={proposal} />}
    </div>
  );
}

/** An editor has Dismiss for this. */
function TakeBack({ proposal: { proposal_id, proposed_by } }: { proposal: Proposal }) {
  const [me, canPropose, canDismiss] = [useMyId(), useCan("reviewer"), useCan("editor")];
  const takeBack = useAction(() =>
    read(api.POST("/api/proposals/dismiss", { body: { ids: [proposal_id] } })),
  );
  if (proposed_by !== me || !canPropose || canDismiss) return null;
  return (
    <div className="row">
      <Button small icon={Undo2} busy={takeBack.isPending} onClick={() => takeBack.mutate()}>
        Take it back
      </Button>
    </div>
  );
}

const Detail = ({ name, children }: { name: string; children: ReactNode }) =>
  children && (
    <>
      <dt>{name}</dt>
      <dd className="typed">{children}</dd>
    </>
  );

function Replacement({ proposal }: { proposal: Proposal }) {
  const { proposal_id, replaces, resembles, decided_at } = proposal;
  const choose = useAction((supersedes: string | null) =>
    read(
      api.PUT("/api/proposals/{proposal_id}", {
        params: { path: { proposal_id } },
        body: { supersedes },
      }),
    ),
  );
  const button = (label: string, id: string | null) => (
    <OnlyFor least="editor">
      <Button small kind="quiet" busy={choose.isPending} onClick={() => choose.mutate(id)}>
        {label}
      </Button>
    </OnlyFor>
  );
  const isNewer = Date.parse(resembles?.decided_at ?? "") > Date.parse(decided_at ?? "");
  return (
    <>
      {replaces.map((old, index) => (
        <Relation key={old.id} icon={ArrowRightLeft} says="Will replace" other={old} strong>
          {index === 0 && button(replaces.length > 1 ? "Keep them all" : "Keep both", null)}
        </Relation>
      ))}
      {resembles && !replaces.length && (
        <Relation icon={Scale} says={isNewer ? "Like the newer" : "Like"} other={resembles}>
          {!isNewer && button("Replace it", resembles.id)}
        </Relation>
      )}
    </>
  );
}

type RelationProps = {
  icon: LucideIcon;
  says: string;
  other: Schemas["Related"];
  strong?: boolean;
  children?: ReactNode;
};

function Relation({ icon: Icon, says, other, strong, children }: RelationProps) {
  return (
    <div className={`inbox-relation${strong ? " replacing" : ""}`}>
      <Icon />
      <span className="grow">
        {says}{" "}
        {other.type === "decision" ? (
          <Cited text={other.ref ?? ""} />
        ) : (
          `proposal${other.ref ? ` from ${other.ref}` : ""}`
        )}
        : {other.summary}
        {other.decided_at && ` (${dayOf(other.decided_at)})`}
      </span>
      {children}
    </div>
  );
}
