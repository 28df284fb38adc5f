import { useQuery } from "@tanstack/react-query";
import { BellDot, CircleCheck } from "lucide-react";
import { Link } from "wouter";
import { api, read, type Schemas } from "../api/client";
import { to } from "../shell/paths";
import { Screen } from "../shell/Screen";
import { Badge, type Tone } from "../ui/Badge";
import { Empty } from "../ui/Empty";
import { explanationOf } from "../ui/explanation";
import { Loaded } from "../ui/Loaded";
import { Paged } from "../ui/Paged";
import { count } from "../ui/words";

type Item = Schemas["WaitingItem"];

const MOST = 500;
const LABELS: Record<Item["type"], [string, Tone]> = {
  review: ["To review", "accent"],
  question: ["To answer", "accent"],
  comment: ["To reply", "accent"],
  reassign: ["Ask someone else", "warning"],
  failed_publish: ["Not published", "danger"],
  feedback: ["To work in", "plain"],
  publish: ["To publish", "plain"],
  proposal: ["To confirm", "plain"],
};

export const useWaiting = () =>
  useQuery({
    queryKey: ["waiting"],
    queryFn: () => read(api.GET("/api/waiting", { params: { query: { limit: MOST } } })),
  });

function addressOf(item: Item) {
  if (item.type === "proposal") return to.proposals(item);
  if (item.ref) return `${to.project(item)}?question=${item.id}`;
  const isPublishing = item.type === "publish" || item.type === "failed_publish";
  return to.document({ artifact_id: item.id }, isPublishing ? "publish" : undefined);
}

/** One list of what waits for the reader, over all their projects. */
export function WaitingScreen() {
  return (
    <Screen title="Waiting for you">
      <Loaded query={useWaiting()}>
        {({ items, total, unseen }) => (
          <div className="sections">
            {items.length === 0 ? (
              <Empty icon={CircleCheck} title="Nothing waits for you">
                Reviews, questions and comments that need you are listed here.
              </Empty>
            ) : (
              <div className="list">
                <Paged items={items}>
                  {(each) => (
                    <Link key={each.type + each.id} href={addressOf(each)} className="list-row">
                      <span className="grow">
                        <span className="strong clamp">
                          {each.ref} {each.subject}
                        </span>
                        <small className="clamp">
                          {each.project} · {explanationOf(each.detail).plain}
                        </small>
                      </span>
                      <Badge tone={LABELS[each.type][1]}>{LABELS[each.type][0]}</Badge>
                    </Link>
                  )}
                </Paged>
                {total > MOST && (
                  <p className="list-row muted">{total - MOST} more come after these.</p>
                )}
              </div>
            )}
            {unseen.length > 0 && (
              <section>
                <h2>Since you last looked</h2>
                <div className="list">
                  {unseen.map((each) => (
                    <Link key={each.project_id} href={to.project(each)} className="list-row">
                      <BellDot />
                      <span className="strong grow clamp">{each.project}</span>
                      <small>{count(each.count, "change")}</small>
                    </Link>
                  ))}
                </div>
              </section>
            )}
          </div>
        )}
      </Loaded>
    </Screen>
  );
}
