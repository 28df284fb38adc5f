import "./proposals.css";
import { Inbox, Plus, SearchX, Undo2, X } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import type { Project } from "../api/queries";
import { useCan } from "../api/role";
import { Resembling } from "../decisions/Resembling";
import { to } from "../shell/paths";
import { Screen } from "../shell/Screen";
import { Button, LinkButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { SearchBox, Segments } from "../ui/fields";
import { Loaded } from "../ui/Loaded";
import { matches } from "../ui/matching";
import { Notice } from "../ui/Notice";
import { ProposalList } from "./ProposalList";
import { ProposeDialog } from "./ProposeDialog";
import { type Proposal, type Status, useProposals } from "./queries";
import { useKeys } from "./useKeys";
import { useSettling } from "./useSettling";

const TABS = [
  ["open", "To review"],
  ["skipped", "Left out"],
  ["dismissed", "Dismissed"],
  ["confirmed", "Confirmed"],
] as const;

const NONE: Record<Status, [title: string, hint: string]> = {
  open: [
    "Nothing to review",
    "Decisions found in your meetings, notes and decision records wait here until you confirm them. You can also select any passage of a source and record it.",
  ],
  skipped: [
    "Nothing was left out",
    "Repeats, and records that are superseded, rejected or still undecided, are listed here.",
  ],
  dismissed: ["Nothing is dismissed", "What you dismiss can be brought back from here."],
  confirmed: ["Nothing is confirmed yet", "What you confirm becomes a decision of the project."],
};

/** A list that is taken in at a glance needs no search. */
const FEW = 10;

const wordsOf = ({ summary, reasoning, title, speaker, decided_by, source, tags }: Proposal) => [
  summary,
  reasoning,
  title,
  speaker,
  decided_by,
  source?.ref,
  ...tags.map((tag) => `#${tag}`),
];

export default function InboxScreen({ project }: { project: Project }) {
  const [status, setStatus] = useState<Status>("open");
  const [typed, setTyped] = useState("");
  const [params, setParams] = useSearchParams();
  const source = params.get("source");
  const proposals = useProposals(project.project_id, status);
  const [proposing, setProposing] = useState(false);
  const canPropose = useCan("reviewer");
  const settling = useSettling();
  useKeys({ z: settling.undo });
  return (
    <Screen
      title="Inbox"
      parent={{ name: project.name, href: to.project(project) }}
      actions={
        canPropose && (
          <Button icon={Plus} onClick={() => setProposing(true)}>
            Propose
          </Button>
        )
      }
    >
      {proposing && <ProposeDialog project={project} onClose={() => setProposing(false)} />}
      <div className="stack">
        <div className="row">
          <Segments label="Proposals" options={TABS} value={status} onChange={setStatus} />
          {source && (
            <Button small icon={X} title="Show every source" onClick={() => setParams({})}>
              From one source
            </Button>
          )}
        </div>
        {(typed || (proposals.data?.length ?? 0) > FEW) && (
          <SearchBox
            label="Search proposals, people and sources"
            value={typed}
            onChange={setTyped}
          />
        )}
        <Resembling />
        <Loaded query={proposals}>
          {(all) => {
            const shown = all
              .filter((each) => !source || each.source?.source_id === source)
              .filter((each) => matches(typed, wordsOf(each)));
            if (typed && !shown.length) return <Empty icon={SearchX} title="No proposal matches" />;
            return shown.length ? (
              <ProposalList key={status} proposals={shown} {...{ status, settling }} />
            ) : (
              <Empty
                icon={Inbox}
                title={NONE[status][0]}
                actions={
                  status === "open" && (
                    <LinkButton href={to.sources(project)}>Go to sources</LinkButton>
                  )
                }
              >
                {NONE[status][1]}
              </Empty>
            );
          }}
        </Loaded>
        <div className="inbox-done" role="status">
          {settling.last && (
            <Notice
              tone="success"
              title={
                <span className="row">
                  <span className="grow">{settling.last.text}</span>
                  {settling.last.recorded && (
                    <LinkButton small kind="quiet" href={to.decisions(project)}>
                      See the decisions
                    </LinkButton>
                  )}
                  <Button
                    small
                    icon={Undo2}
                    busy={settling.running === "reopen"}
                    onClick={settling.undo}
                  >
                    Undo
                  </Button>
                </span>
              }
            />
          )}
        </div>
      </div>
    </Screen>
  );
}
