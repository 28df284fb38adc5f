import { Check, Pencil, Undo2, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import { useCan } from "../api/role";
import { Button, firstClick, IconButton } from "../ui/Button";
import { Paged } from "../ui/Paged";
import { count } from "../ui/words";
import { ProposalEditor } from "./ProposalEditor";
import { originOf, ProposalText } from "./ProposalText";
import type { Proposal, Status } from "./queries";
import { useKeys } from "./useKeys";
import { AT_ONCE, type Move, type Settling } from "./useSettling";

const KEYS = [
  ["J K", "move"],
  ["X", "select"],
  ["A", "select all"],
  ["C", "confirm"],
  ["D", "dismiss"],
  ["E", "edit"],
  ["O", "open the source"],
  ["Z", "undo"],
];

function allows(move: Move, { status, skipped_because: why }: Proposal) {
  if (move === "reopen") return status === "dismissed" || status === "confirmed";
  if (move === "confirm" && status === "skipped") return why !== "superseded" && why !== "rejected";
  return status === "open";
}

type Props = { proposals: Proposal[]; status: Status; settling: Settling };

export function ProposalList(props: Props) {
  if (useCan("editor")) return <ToSettle {...props} />;
  return (
    <ul className="list inbox" aria-label="Proposals">
      <Paged as="li" items={props.proposals}>
        {(each) => (
          <li key={each.proposal_id}>
            <ProposalText proposal={each} />
          </li>
        )}
      </Paged>
    </ul>
  );
}

function ToSettle({ proposals, status, settling }: Props) {
  const [, navigate] = useLocation();
  const [ticked, setTicked] = useState<string[]>([]);
  const [editing, setEditing] = useState<string | null>(null);
  const { list, current, moveTo, moveBy } = useCursor(proposals, editing);
  const selected = proposals.filter((each) => ticked.includes(each.proposal_id));
  // The row that a key may move to is always there.
  const next = Math.min(proposals.indexOf(current) + 1, proposals.length - 1);
  const isAll = selected.length === proposals.length;

  const toggle = ({ proposal_id: id }: Proposal) =>
    setTicked(ticked.includes(id) ? ticked.filter((each) => each !== id) : [...ticked, id]);
  const toggleAll = () => setTicked(isAll ? [] : proposals.map((each) => each.proposal_id));
  const run = (move: Move, some: Proposal[]) =>
    settling.run(
      move,
      some.filter((each) => allows(move, each)).map((each) => each.proposal_id),
    );
  const meant = selected.length ? selected : [current];
  const edit = (proposal: Proposal) => status === "open" && setEditing(proposal.proposal_id);
  useKeys({
    j: () => moveBy(1),
    k: () => moveBy(-1),
    ArrowDown: () => moveBy(1),
    ArrowUp: () => moveBy(-1),
    x: () => toggle(current),
    a: toggleAll,
    Escape: () => setTicked([]),
    c: () => run("confirm", meant),
    d: () => run("dismiss", meant),
    r: () => run("reopen", meant),
    e: () => edit(current),
    o: () => {
      const href = originOf(current);
      if (href) navigate(href);
    },
  });

  const bulk = (move: Move, label: string, some: Proposal[], kind?: "primary") => {
    const number = some.filter((each) => allows(move, each)).length;
    const which = number > AT_ONCE ? `the first ${AT_ONCE}` : selected.length ? number : "all";
    return (
      number > 0 && (
        <Button
          small
          kind={kind}
          busy={settling.running === move}
          onClick={firstClick(() => run(move, some))}
        >
          {label} {which}
        </Button>
      )
    );
  };
  return (
    <>
      <p className="inbox-keys wide-only muted">
        {(status === "open" ? KEYS : [...KEYS.slice(0, 3), ["R", "take back"]]).map(
          ([key, does]) => (
            <span key={key}>
              <kbd>{key}</kbd> {does}
            </span>
          ),
        )}
      </p>
      <div className="inbox-bar row">
        <label className="check grow">
          <input
            type="checkbox"
            aria-label="Select all"
            checked={isAll}
            ref={(box) => {
              if (box) box.indeterminate = selected.length > 0 && !isAll;
            }}
            onChange={toggleAll}
          />
          <span className="muted">
            {selected.length ? `${selected.length} selected` : count(proposals.length, "proposal")}
          </span>
        </label>
        {bulk("reopen", status === "confirmed" ? "Undo" : "Bring back", selected)}
        {bulk("dismiss", "Dismiss", selected)}
        {!editing &&
          bulk(
            "confirm",
            "Confirm",
            selected.length || status !== "open" ? selected : proposals,
            "primary",
          )}
      </div>
      <ul className="list inbox" ref={list} aria-label="Proposals">
        <Paged as="li" items={proposals} reach={(_, index) => index === next}>
          {(each, index) => (
            <li
              key={each.proposal_id}
              tabIndex={-1}
              aria-current={each === current || undefined}
              onFocus={() => moveTo(index)}
            >
              <label className="check">
                <input
                  type="checkbox"
                  aria-label={`Select “${each.summary}”`}
                  checked={ticked.includes(each.proposal_id)}
                  onChange={() => toggle(each)}
                />
              </label>
              {editing === each.proposal_id ? (
                <ProposalEditor proposal={each} onClose={() => setEditing(null)} />
              ) : (
                <>
                  <ProposalText proposal={each} />
                  <div className="inbox-actions">
                    {status === "open" && (
                      <IconButton icon={Pencil} label="Edit" onClick={() => edit(each)} />
                    )}
                    {allows("dismiss", each) && (
                      <IconButton
                        icon={X}
                        label="Dismiss"
                        onClick={firstClick(() => run("dismiss", [each]))}
                      />
                    )}
                    {allows("confirm", each) && (
                      <Button small icon={Check} onClick={firstClick(() => run("confirm", [each]))}>
                        {status === "open" ? "Confirm" : "Confirm anyway"}
                      </Button>
                    )}
                    {allows("reopen", each) && (
                      <Button small icon={Undo2} onClick={firstClick(() => run("reopen", [each]))}>
                        {status === "confirmed" ? "Undo" : "Bring back"}
                      </Button>
                    )}
                  </div>
                </>
              )}
            </li>
          )}
        </Paged>
      </ul>
    </>
  );
}

/** The row that the keys act on. When it goes, the one that takes its place is next. */
function useCursor(proposals: Proposal[], editing: string | null) {
  const list = useRef<HTMLUListElement>(null);
  const [at, setAt] = useState({ index: 0, id: proposals[0]?.proposal_id });
  const found = proposals.findIndex((each) => each.proposal_id === at.id);
  const index = found < 0 ? Math.min(at.index, proposals.length - 1) : found;
  const focus = (row: number) => (list.current?.children[row] as HTMLElement | undefined)?.focus();
  const current = proposals[index] as Proposal;
  // biome-ignore lint/correctness/useExhaustiveDependencies: whenever the focused element may have gone
  useEffect(() => {
    const active = document.activeElement;
    if (active === document.body || active === list.current) focus(index);
  }, [current.proposal_id, editing]);
  return {
    list,
    current,
    moveTo: (row: number) => setAt({ index: row, id: proposals[row]?.proposal_id }),
    moveBy: (rows: number) => focus(Math.max(0, Math.min(index + rows, proposals.length - 1))),
  };
}
