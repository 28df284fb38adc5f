import type { Schemas } from "../api/client";
import type { Artifact } from "../api/queries";
import { changeOf } from "../remote/labels";
import { fromAdf } from "../text/adf";
import { Rich } from "../text/Rich";
import { fromStorage } from "../text/storage";
import { Badge, type Tone } from "../ui/Badge";
import { Disclosure } from "../ui/Disclosure";
import { Explained } from "../ui/Explained";
import { Outside } from "../ui/Outside";
import { count } from "../ui/words";
import { ItemIcon, nameOf } from "./labels";

type Planned = Schemas["PreviewItem"];
type Sent = Schemas["Publication"];

const CHANGES: Record<Planned["change"], [string, Tone]> = {
  create: ["New", "accent"],
  update: ["Will update", "warning"],
  unchanged: ["Unchanged", "plain"],
  removed: ["Removed here", "plain"],
};
const STATES: Record<Sent["state"], [string, Tone]> = {
  pending: ["Waiting", "plain"],
  sending: ["Sending", "busy"],
  unknown: ["Unknown", "warning"],
  failed: ["Failed", "danger"],
  stopped: ["Stopped", "warning"],
  published: ["Published", "success"],
  kept: ["Kept theirs", "plain"],
  removed: CHANGES.removed,
  followed: ["Followed up", "plain"],
};

type Props = { artifact: Artifact; preview: Schemas["Preview"]; commented: string[] };

/** Each page or issue: what will be sent before publishing, and how it went after. */
export function Items({ artifact, preview, commented }: Props) {
  const attempted = ["publishing", "published", "publish_failed"].includes(artifact.status);
  const sent = new Map(attempted ? artifact.publications.map((each) => [each.item_id, each]) : []);
  const jira = artifact.publish_target === "jira";
  return (
    <>
      <div>
        <h2>{jira ? count(preview.items.length, "issue") : "The page"}</h2>
        {jira && preview.prd && (
          <p className="muted">
            Each links to <Outside href={preview.prd.url}>{preview.prd.title}</Outside>
          </p>
        )}
        {preview.linked_issues > 0 && (
          <p className="muted">Linked from {count(preview.linked_issues, "issue")} in Jira</p>
        )}
      </div>
      <div className="list">
        {preview.items.map((item) => (
          <Item
            key={item.item_id}
            item={item}
            sent={sent.get(item.item_id)}
            commented={commented.includes(item.item_id)}
          />
        ))}
      </div>
    </>
  );
}

function Item({ item, sent, commented }: { item: Planned; sent?: Sent; commented: boolean }) {
  const change = sent && ["published", "kept"].includes(sent.state) ? changeOf(sent) : undefined;
  const [word, tone] = change ?? (sent ? STATES[sent.state] : CHANGES[item.change]);
  const there = sent?.external_id ? sent : item;
  const facts = [
    item.epic,
    item.points !== null && count(item.points, "point"),
    item.priority && `${item.priority} priority`,
    item.criteria.length > 0 && count(item.criteria.length, "criterion", "criteria"),
    item.blocked_by.length > 0 && `blocked by ${item.blocked_by.length}`,
    item.follow_up_to && `follows ${item.follow_up_to}`,
  ];
  return (
    <div className="item">
      <Disclosure
        summary={
          <>
            <ItemIcon kind={item.kind} />
            <span className="grow">
              <span className="strong">{item.title}</span>
              <small>{facts.filter(Boolean).join(" · ")}</small>
            </span>
          </>
        }
      >
        {sent?.problem && <Explained text={sent.problem.detail} />}
        <Details item={item} />
        <Body body={item.body} />
      </Disclosure>
      <span className="item-state">
        {there.external_id && <Outside href={there.external_url}>{nameOf(there)}</Outside>}
        <Badge tone={tone}>{sent && commented && !change ? "Commented" : word}</Badge>
      </span>
    </div>
  );
}

/** What an issue gets beside its text. */
function Details({ item }: { item: Planned }) {
  const rows = Object.entries({
    Labels: item.labels,
    "Blocked by": item.blocked_by,
    Blocks: item.blocks,
  }).filter(([, values]) => values.length > 0);
  return (
    rows.length > 0 && (
      <dl className="item-details">
        {rows.map(([name, values]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              {[...new Set(values)].map((value) => (
                <Badge key={value} tone="plain">
                  {value}
                </Badge>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    )
  );
}

function Body({ body }: Pick<Planned, "body">) {
  if (!body)
    return (
      <p className="muted">
        It is no longer in the document. WhyLedger never deletes it, and closes it only when you say
        so after publishing.
      </p>
    );
  return <Rich nodes={typeof body === "string" ? fromStorage(body) : fromAdf(body)} />;
}
