import { CircleAlert, CircleCheck, CircleMinus, Clock } from "lucide-react";
import { Link } from "wouter";
import { isPassing } from "../api/client";
import type { Project } from "../api/queries";
import { useAction } from "../api/useAction";
import { sourcePath } from "../shell/paths";
import { Badge } from "../ui/Badge";
import { Button, Spinner } from "../ui/Button";
import { explanationOf } from "../ui/explanation";
import { count } from "../ui/words";
import { dismiss, type Entry, entries, isWaiting, sendAgain } from "./imports";
import { factsOf } from "./labels";
import { restoreVersion } from "./queries";
import type { Imported } from "./send";

const OUTCOMES: Record<Imported["outcome"], string> = {
  new: "",
  new_version: "New version",
  dated: "Now dated",
  unchanged: "Already here",
};

export const useImports = ({ project_id }: Project) =>
  entries.useValue().filter(({ asked }) => asked.project === project_id);

function summaryOf(listed: Entry[]): string {
  const waiting = listed.filter(isWaiting).length;
  if (waiting) return `Reading ${listed.length - waiting + 1} of ${count(listed.length, "file")}…`;
  const among = (test: (entry: Entry) => unknown) => listed.filter(test).length;
  const known = among(({ result }) => result?.outcome === "unchanged");
  const tallies = [
    [among(({ result }) => result) - known, "brought in"],
    [known, "already here"],
    [among(({ error }) => error), "could not be read"],
    [among(({ passedOver }) => passedOver), "passed over"],
  ] as const;
  return tallies.flatMap(([number, what]) => (number ? `${number} ${what}` : [])).join(" · ");
}

/** What became of each file. Those that need the PM come first once all are done. */
export function ImportList({ listed }: { listed: Entry[] }) {
  const busy = listed.some(isWaiting);
  const urgency = ({ error, result }: Entry) => (error ? 2 : result?.warnings.length ? 1 : 0);
  const ordered = busy ? listed : listed.toSorted((a, b) => urgency(b) - urgency(a));
  return (
    <section className="list imports" aria-label="Imports">
      <header className="list-row">
        <h2 className="grow" aria-live="polite">
          {summaryOf(listed)}
        </h2>
        <Button
          small
          kind="quiet"
          onClick={() => dismiss((each) => listed.includes(each) && isWaiting(each) === busy)}
        >
          {busy ? "Stop" : "Done"}
        </Button>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ul tabIndex={0}>
        {ordered.map((each) => (
          <li key={each.id} className="list-row">
            {each.result ? <Brought entry={each} source={each.result} /> : <NotIn entry={each} />}
          </li>
        ))}
      </ul>
    </section>
  );
}

function NotIn({ entry }: { entry: Entry }) {
  const { asked, error, passedOver, progress } = entry;
  const running = isWaiting(entry) && progress !== null;
  const Icon = error ? CircleAlert : passedOver ? CircleMinus : running ? Spinner : Clock;
  return (
    <>
      <Icon className={error && "failed"} />
      <span className="grow">
        <span className="clamp">{asked.name}</span>
        <small className={error && "failed"}>
          {error ? explanationOf(error.message).plain : passedOver}
        </small>
      </span>
      {running && <progress value={progress} aria-label={asked.name} />}
      {isPassing(error) && (
        <Button small onClick={() => sendAgain(entry)}>
          Try again
        </Button>
      )}
    </>
  );
}

function Brought({ entry, source }: { entry: Entry; source: Imported }) {
  const keepApart = useAction(() => restoreVersion(source.source_id, source.version - 1), {
    done: () => sendAgain(entry, { separate: true }),
  });
  return (
    <>
      <CircleCheck className="brought" />
      <span className="grow">
        <Link href={sourcePath(source)} className="clamp strong">
          {source.title}
        </Link>
        <small>
          {source.ref} · {factsOf(source)}
        </small>
        {source.warnings.map((line) => (
          <small key={line} className="warned">
            {line}
          </small>
        ))}
      </span>
      {source.outcome === "new_version" && !entry.asked.replaces && (
        <Button small busy={keepApart.isPending} onClick={() => keepApart.mutate()}>
          Keep both
        </Button>
      )}
      {!source.in_force && <Badge>History</Badge>}
      {OUTCOMES[source.outcome] && <Badge>{OUTCOMES[source.outcome]}</Badge>}
    </>
  );
}
