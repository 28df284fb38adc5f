import "./remote.css";
import type { Schemas } from "../api/client";
import { STAGES } from "./labels";

const ORDER = Object.keys(STAGES) as (keyof typeof STAGES)[];

/** How many issues are done, in progress and not started, as a bar and in words. */
export function Progress({ progress }: { progress: Schemas["Progress"] }) {
  const stages = ORDER.filter((each) => progress[each] > 0);
  if (stages.length === 0) return null;
  const words = stages.map((each) => `${progress[each]} ${STAGES[each][0].toLowerCase()}`);
  if (progress.unchecked > 0) words.push(`${progress.unchecked} not checked`);
  return (
    <span className="stages">
      <span className="stages-bar" aria-hidden>
        {stages.map((each) => (
          <span key={each} className={each} style={{ flexGrow: progress[each] }} />
        ))}
      </span>
      {words.join(" · ")}
    </span>
  );
}
