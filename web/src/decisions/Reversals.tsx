import { ArrowLeft, ArrowRightLeft } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, type Schemas } from "../api/client";
import { usePages } from "../api/pages";
import { ofProject, type Project } from "../api/queries";
import { nameOf } from "../publishing/labels";
import { to } from "../shell/paths";
import { Cited } from "../text/Cited";
import { Empty } from "../ui/Empty";
import { Segments } from "../ui/fields";
import { Labelled } from "../ui/Labelled";
import { Loaded } from "../ui/Loaded";
import { Outside } from "../ui/Outside";
import { Paged } from "../ui/Paged";
import { dayOf } from "../ui/words";
import { statusOf, summaryOf } from "./labels";

const SPANS = [
  ["", "All time"],
  ["90 days", "90 days"],
  ["30 days", "30 days"],
  ["7 days", "7 days"],
] as const;

export function Reversals({ project }: { project: Project }) {
  const [since, setSince] = useState<(typeof SPANS)[number][0]>("");
  const reversals = usePages(["reversals", project.project_id, since], (page) =>
    api.GET(
      "/api/projects/{project_id}/reversals",
      ofProject(project.project_id, {
        ...page,
        order: "newest" as const,
        since: since || undefined,
      }),
    ),
  );
  return (
    <section className="stack" aria-label="Reversals">
      <Link href={to.decisions(project)} className="back">
        <ArrowLeft /> All decisions
      </Link>
      <div className="row">
        <h2 className="title grow">Reversals</h2>
        <Segments label="Since when" options={SPANS} value={since} onChange={setSince} />
      </div>
      <Loaded query={reversals}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={ArrowRightLeft} title="Nothing was reversed">
              Each change, retraction and deferral is listed here, with both reasons.
            </Empty>
          ) : (
            <Paged key={since} items={all} from={reversals}>
              {(each) => <Reversal key={each.old.ref} reversal={each} />}
            </Paged>
          )
        }
      </Loaded>
    </section>
  );
}

function Reversal({ reversal }: { reversal: Schemas["Reversal"] }) {
  const { at, by_name, old, new: now, reasoning, publications } = reversal;
  const ending = old.revisit_on
    ? `Deferred until ${dayOf(old.revisit_on)}`
    : "Nothing in its place";
  return (
    <article className="card stack" aria-label={`Reversal of ${old.ref}`}>
      <header>
        {statusOf(old)} on {dayOf(at)} by {now?.decided_by ?? by_name}
      </header>
      <div className="pair">
        <div className="quoted">
          <p className="typed">
            <Cited text={old.ref} /> {summaryOf(old)}
          </p>
          <Labelled label="Why then" muted>
            {old.reasoning ?? "no reason was recorded"}
          </Labelled>
        </div>
        <div className="quoted after">
          <p className="strong typed">
            {now && <Cited text={`${now.ref} `} />}
            {now ? summaryOf(now) : ending}
          </p>
          <Labelled label="Why it changed" muted>
            {reasoning ?? "no reason was recorded"}
          </Labelled>
        </div>
      </div>
      {publications.length > 0 && (
        <p className="row muted">
          Touched:
          {publications.map((item) => (
            <Outside key={item.external_id} href={item.external_url}>
              {item.kind === "page" ? item.title : nameOf(item)}
            </Outside>
          ))}
        </p>
      )}
    </article>
  );
}
