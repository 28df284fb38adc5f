import "./home.css";
import { FileText, GitFork, Plus, RefreshCw } from "lucide-react";
import { useLocation } from "wouter";
import { useRecentSessions } from "../api/queries";
import { useAction } from "../api/useAction";
import { FirstSteps } from "../settings/connections/Connections";
import { Screen } from "../shell/Screen";
import { Button } from "../ui/Button";
import { useDialog } from "../ui/useDialog";
import { NewProjectDialog } from "./NewProjectDialog";
import { SessionRow } from "./SessionRow";
import { openSample } from "./sample";

const STEPS = [
  [GitFork, "Decide", "Talk a feature through. Each decision is recorded with its reason."],
  [
    FileText,
    "Draft and publish",
    "The PRD and stories are drafted from them, and go to Confluence and Jira when you approve.",
  ],
  [
    RefreshCw,
    "Change your mind",
    "See which pages and tickets rest on a decision, and bring them up to date.",
  ],
] as const;

export function HomeScreen() {
  const [, navigate] = useLocation();
  const sessions = useRecentSessions().data?.slice(0, 5) ?? [];
  const dialog = useDialog<"project">();
  const sample = useAction((_, key) => openSample(key), {
    done: (address) => navigate(address),
  });
  return (
    <Screen title="Home">
      <div className="sections">
        <section className="welcome">
          <h2>Remember why.</h2>
          <p>
            WhyLedger keeps your product decisions with their reasons, and keeps the documents and
            tickets in step with them.
          </p>
          <div className="row">
            <Button kind="primary" icon={Plus} onClick={dialog.opener("project")}>
              Start a project
            </Button>
            <Button busy={sample.isPending} onClick={() => sample.mutate()}>
              Explore a sample project
            </Button>
          </div>
        </section>
        {sessions.length > 0 ? (
          <section>
            <h3>Pick up where you left off</h3>
            <div className="list">
              {sessions.map((each) => (
                <SessionRow key={each.session_id} session={each} showProject />
              ))}
            </div>
          </section>
        ) : (
          <ol className="steps">
            {STEPS.map(([Icon, title, text]) => (
              <li key={title}>
                <Icon />
                <h3>{title}</h3>
                <p className="muted">{text}</p>
              </li>
            ))}
          </ol>
        )}
        <FirstSteps />
      </div>
      {dialog.open && <NewProjectDialog onClose={dialog.close} />}
    </Screen>
  );
}
