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
import type { Schemas } from "../api/client";
import { useDecisions, useNewestDecisions } from "../api/decisionCopy";
import {
  type Decision,
  type Project,
  useDecision,
  usePastDecisions,
  useQuestions,
} from "../api/queries";
import { useCan } from "../api/role";
import { OpenQuestions } from "../questions/OpenQuestions";
import { to } from "../shell/paths";
import { Column, Screen } from "../shell/Screen";
import { Badge } from "../ui/Badge";
import { Button, LinkButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { SearchBox, Segments } from "../ui/fields";
import { Loaded, Loading } from "../ui/Loaded";
import { matches } from "../ui/matching";
import { Notice } from "../ui/Notice";
import { Paged } from "../ui/Paged";
import { useDialog } from "../ui/useDialog";
import { count, dayOf } from "../ui/words";
import { DecideDialog } from "./DecideDialog";
import { DecisionDetail } from "./DecisionDetail";
import { DecisionStatus, summaryOf } from "./labels";
import { useAttention, useTags } from "./queries";
import { Reversals } from "./Reversals";

const SHOWN_TAGS = 12;
const REVERSALS = "reversals";
const QUESTIONS = "questions";
const VIEWS = [
  ["now", "In force"],
  ["waiting", "To check"],
  ["all", "All"],
  ["day", "On a date"],
] as const;

type View = (typeof VIEWS)[number][0];

const NONE: Record<View, string> = {
  now: "None in force",
  waiting: "Nothing to check",
  all: "None yet",
  day: "None in force on that day",
};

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
function waitingIn({ revisit, dependant, conflict }: Schemas["Attention"]) {
  return new Map([
    ...revisit.map((ref) => [ref, "Revisit"] as const),
    ...dependant.map((ref) => [ref, "Check"] as const),
    ...conflict.map((ref) => [ref, "Conflict"] as const),
  ]);
}

export function DecisionsScreen({ project, selected }: { project: Project; selected?: string }) {
  const [search, setSearch] = useState("");
  const [view, setView] = useState<View>("now");
  const [day, setDay] = useState("");
  const [picked, setPicked] = useState("");
  const dialog = useDialog<"record">();
  const mayEdit = useCan("editor");
  const all = useDecisions(project.project_id);
  const dayEnd = new Date(`${day}T23:59:59.999`);
  const asOf = view === "day" && dayEnd.getFullYear() > 1900 ? dayEnd.toISOString() : undefined;
  const past = usePastDecisions(project.project_id, asOf);
  const newest = useNewestDecisions(project.project_id);
  const listed = asOf ? past.data : (all.data ?? (all.error ? undefined : newest));
  const isWhole = !!(asOf || all.data);
  const isView = selected === REVERSALS || selected === QUESTIONS;
  const held = all.data?.find((each) => each.decision_id === selected);
  const opened = useDecision(isView ? "" : selected, held);
  const decision = opened.data;
  const attention = useAttention(project.project_id);
  const waiting = attention.data && waitingIn(attention.data);
  const questions = useQuestions(project.project_id).data?.length ?? 0;
  const tags = useTags(project.project_id).slice(0, SHOWN_TAGS);
  const tag = tags.includes(picked) ? picked : "";

  const then = asOf && past.data?.find((each) => each.decision_id === selected);

  // A search finds past decisions too: the PM may remember only the old words.
  const isInView = ({ ref, status }: Decision) =>
    view === "waiting"
      ? waiting?.has(ref)
      : view === "all" || search || status === "active" || (!asOf && waiting?.has(ref));
  const list = (decisions: Decision[]) => {
    const found = decisions
      .filter(isInView)
      .filter((each) => !tag || each.tags.includes(tag))
      .filter((each) => matches(search, wordsOf(each)))
      .toReversed();
    if (found.length === 0 && all.data?.length) {
      return <Empty icon={SearchX} title={search || tag ? "No decision matches" : NONE[view]} />;
    }
    return (
      <>
        {(search || tag || view !== "now") && isWhole && (
          <p className="decision-count muted" role="status">
            {count(found.length, "decision")}
          </p>
        )}
        <Paged key={[search, tag, view].join()} items={found}>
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
              {!asOf && waiting?.has(each.ref) ? (
                <Badge tone="warning">{waiting.get(each.ref)}</Badge>
              ) : (
                each.status !== "active" && <DecisionStatus decision={each} />
              )}
            </Link>
          )}
        </Paged>
        {!isWhole && <Loading />}
      </>
    );
  };

  const back = (
    <Link href={to.decisions(project)} className="back">
      <ArrowLeft /> All decisions
    </Link>
  );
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
      <div className="decisions" data-selected={!!selected || all.data?.length === 0}>
        <div className="decision-list">
          <div className="stack">
            <SearchBox label="Search decisions" value={search} onChange={setSearch} />
            <Segments label="Which decisions" options={VIEWS} value={view} onChange={setView} />
            {view === "day" && (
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
                href={to.questions(project)}
                className="decision-row"
                aria-current={selected === QUESTIONS ? "page" : undefined}
              >
                <span className="row strong">
                  <CircleHelp /> {count(questions, "open question")}
                </span>
              </Link>
            )}
            {view === "waiting" && !waiting ? (
              <Loaded query={attention}>{() => null}</Loaded>
            ) : listed ? (
              list(listed)
            ) : (
              <Loaded query={asOf ? past : all}>{list}</Loaded>
            )}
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
          ) : selected && !isView ? (
            <>
              {back}
              <Loaded query={opened}>{() => null}</Loaded>
            </>
          ) : selected === REVERSALS ? (
            <Reversals project={project} />
          ) : selected === QUESTIONS || questions > 0 ? (
            <div className="sections">
              {selected === QUESTIONS && back}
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
