import "./decisions.css";
import {
  ArrowLeft,
  ArrowRightLeft,
  CalendarClock,
  CircleHelp,
  GitFork,
  Plus,
  SearchX,
} from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { type Decision, type Project, useDecisions, useQuestions } from "../api/queries";
import { useCan } from "../api/role";
import { OpenQuestions } from "../questions/OpenQuestions";
import { to } from "../shell/paths";
import { Column, Screen } from "../shell/Screen";
import { Badge } from "../ui/Badge";
import { Button, LinkButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { SearchBox, Segments } from "../ui/fields";
import { Loaded } from "../ui/Loaded";
import { matches } from "../ui/matching";
import { Notice } from "../ui/Notice";
import { Paged } from "../ui/Paged";
import { useDialog } from "../ui/useDialog";
import { count, dayOf } from "../ui/words";
import { DecideDialog } from "./DecideDialog";
import { DecisionDetail } from "./DecisionDetail";
import { DecisionStatus, summaryOf } from "./labels";
import { useConflicts, useTags, useUnanswered } from "./queries";
import { Reversals } from "./Reversals";

const SHOWN_TAGS = 12;
const REVERSALS = "reversals";
const QUESTIONS = "questions";
const VIEWS = [
  ["now", "In force"],
  ["all", "All"],
  ["then", "On a date"],
] as const;

function wordsOf(decision: Decision) {
  const { ref, summary, reasoning, scope, rejected_options, ended_because, outcome } = decision;
  const tags = decision.tags.map((tag) => `#${tag}`);
  return [ref, summary, reasoning, scope, ended_because, outcome, ...tags, ...rejected_options];
}

type PastProps = { day: string; today: Decision; onLeave: () => void };

const PastNotice = ({ day, today, onLeave }: PastProps) => (
  <Notice
    icon={CalendarClock}
    title={`As it stood at the end of ${dayOf(day)}`}
    actions={
      <Button small onClick={onLeave}>
        Back to today
      </Button>
    }
  >
    <p>
      Today: <DecisionStatus decision={today} /> {summaryOf(today)}
    </p>
  </Notice>
);

/** For each decision that waits for the PM, what it waits for. */
function useWaiting(project: string, all: Decision[] = []) {
  const pairs = useConflicts(project).flatMap(({ newer, older }) => [newer, older]);
  return new Map([
    ...all.filter((each) => each.revisit_due).map((each) => [each.ref, "Revisit"] as const),
    ...useUnanswered(project).map((each) => [each.ref, "Check"] as const),
    ...pairs.map((each) => [each.ref, "Conflict"] as const),
  ]);
}

export function DecisionsScreen({ project, selected }: { project: Project; selected?: string }) {
  const [search, setSearch] = useState("");
  const [view, setView] = useState<"now" | "all" | "then">("now");
  const [day, setDay] = useState("");
  const [picked, setPicked] = useState("");
  const dialog = useDialog<"record">();
  const mayEdit = useCan("editor");
  const all = useDecisions(project.project_id);
  const dayEnd = new Date(`${day}T23:59:59.999`);
  const asOf = view === "then" && dayEnd.getFullYear() > 1900 ? dayEnd.toISOString() : undefined;
  const listed = useDecisions(project.project_id, asOf);
  const decision = all.data?.find((each) => each.decision_id === selected);
  const waiting = useWaiting(project.project_id, all.data);
  const questions = useQuestions(project.project_id).data?.length ?? 0;
  const tags = useTags(project.project_id).slice(0, SHOWN_TAGS);
  const tag = tags.includes(picked) ? picked : "";

  const then = asOf && listed.data?.find((each) => each.decision_id === selected);

  const list = (decisions: Decision[]) => {
    // A search finds past decisions too: the PM may remember only the old words.
    const found = decisions
      .filter((each) => view === "all" || search || each.status === "active" || each.revisit_due)
      .filter((each) => !tag || each.tags.includes(tag))
      .filter((each) => matches(search, wordsOf(each)))
      .toReversed();
    if (found.length === 0 && all.data?.length) {
      return (
        <Empty icon={SearchX} title={search || tag ? "No decision matches" : "None in force"} />
      );
    }
    return (
      <Paged items={found} reach={(each) => each.decision_id === selected}>
        {(each) => (
          <Link
            key={each.ref}
            href={to.decision(each)}
            className="decision-row"
            aria-current={each.decision_id === selected ? "page" : undefined}
          >
            <span className="ref">{each.ref}</span>
            <span className="grow">
              <span className="clamp">{summaryOf(each)}</span>
              <small className="clamp">{each.reasoning ?? "No reason recorded"}</small>
            </span>
            {!asOf && waiting.has(each.ref) ? (
              <Badge tone="warning">{waiting.get(each.ref)}</Badge>
            ) : (
              each.status !== "active" && <DecisionStatus decision={each} />
            )}
          </Link>
        )}
      </Paged>
    );
  };

  return (
    <Screen
      bare
      title="Decisions"
      parent={{ name: project.name, href: to.project(project) }}
      actions={
        <>
          <LinkButton
            kind="quiet"
            icon={ArrowRightLeft}
            href={`${to.decisions(project)}/${REVERSALS}`}
          >
            Reversals
          </LinkButton>
          {mayEdit && (
            <Button icon={Plus} aria-label="Record a decision" onClick={dialog.opener("record")}>
              <span className="wide-only">Record a decision</span>
            </Button>
          )}
        </>
      }
    >
      <div
        className="decisions"
        data-selected={
          !!decision || selected === REVERSALS || selected === QUESTIONS || all.data?.length === 0
        }
      >
        <div className="decision-list">
          <div className="stack">
            <SearchBox label="Search decisions" value={search} onChange={setSearch} />
            <Segments label="Which decisions" options={VIEWS} value={view} onChange={setView} />
            {view === "then" && (
              <input
                type="date"
                aria-label="In force at the end of"
                value={day}
                onChange={(e) => setDay(e.target.value)}
              />
            )}
            <div className="row chips">
              {tags.map((each) => (
                <button
                  key={each}
                  type="button"
                  className="chip"
                  aria-pressed={each === tag}
                  onClick={() => setPicked(each === tag ? "" : each)}
                >
                  #{each}
                </button>
              ))}
            </div>
          </div>
          <div className="scroll">
            {questions > 0 && !search && (
              <Link
                href={`${to.decisions(project)}/${QUESTIONS}`}
                className="decision-row"
                aria-current={selected === QUESTIONS ? "page" : undefined}
              >
                <span className="row strong">
                  <CircleHelp /> {count(questions, "open question")}
                </span>
              </Link>
            )}
            <Loaded query={listed}>{list}</Loaded>
          </div>
        </div>
        <Column>
          {decision ? (
            <DecisionDetail
              key={decision.ref}
              decision={then || decision}
              project={project}
              pastNotice={
                then ? (
                  <PastNotice day={asOf} today={decision} onLeave={() => setView("now")} />
                ) : undefined
              }
            />
          ) : selected === REVERSALS ? (
            <Reversals project={project} />
          ) : selected === QUESTIONS || questions > 0 ? (
            <div className="sections">
              {selected === QUESTIONS && (
                <Link href={to.decisions(project)} className="back">
                  <ArrowLeft /> All decisions
                </Link>
              )}
              <OpenQuestions project={project} />
            </div>
          ) : (
            <Empty
              icon={GitFork}
              title={all.data?.length === 0 ? "No decisions yet" : "Pick a decision"}
            >
              Each has its reason, the options that were turned down, its history, and the documents
              and tickets that rest on it.
            </Empty>
          )}
        </Column>
      </div>
      {dialog.open && <DecideDialog project={project} onClose={dialog.close} />}
    </Screen>
  );
}
