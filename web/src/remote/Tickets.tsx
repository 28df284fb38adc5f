import "./remote.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { SquareKanban } from "lucide-react";
import { api, read, type Schemas } from "../api/client";
import { type Artifact, ofArtifact } from "../api/queries";
import { ItemIcon } from "../publishing/labels";
import { Badge } from "../ui/Badge";
import { Empty } from "../ui/Empty";
import { Loaded } from "../ui/Loaded";
import { Outside } from "../ui/Outside";
import { type Publication, RemoteBadges } from "./labels";
import { Progress } from "./Progress";

const SET_ASIDE: Partial<Record<Publication["state"], string>> = {
  removed: "Removed here",
  followed: "Followed up",
};

export const hasTickets = ({ publications }: Artifact) =>
  publications.some((each) => each.kind !== "page" && each.external_id);

/** Each story's status and assignee, under its epic's progress. */
export function Tickets({ artifact }: { artifact: Artifact }) {
  const { artifact_id: id, updated_at, publications } = artifact;
  const tickets = useQuery({
    queryKey: ["tickets", id, updated_at, publications[0]?.remote?.checked_at],
    queryFn: () => read(api.GET("/api/artifacts/{artifact_id}/tickets", ofArtifact(id))),
    placeholderData: keepPreviousData,
  });
  if (!hasTickets(artifact)) return <Empty icon={SquareKanban} title="Nothing is in Jira yet" />;
  return (
    <Loaded query={tickets}>
      {({ epics }) => (
        <div className="sections">
          {epics.map((each) => (
            <Epic key={each.epic?.item_id ?? ""} status={each} isOnly={epics.length === 1} />
          ))}
        </div>
      )}
    </Loaded>
  );
}

function Epic({ status, isOnly }: { status: Schemas["EpicStatus"]; isOnly: boolean }) {
  const { epic, progress, stories } = status;
  const title = epic?.title ?? (isOnly ? "Stories" : "In no epic");
  return (
    <section className="stack" aria-label={title}>
      <div className="epic-head">
        <h2 className="grow">{title}</h2>
        <Progress progress={progress} />
      </div>
      <div className="list">
        {[...(epic ? [epic] : []), ...stories].map((each) => (
          <Ticket key={each.item_id} item={each} />
        ))}
      </div>
    </section>
  );
}

function Ticket({ item }: { item: Publication }) {
  const { remote } = item;
  const aside = SET_ASIDE[item.state];
  return (
    <div className="list-row ticket">
      <ItemIcon kind={item.kind} />
      <span className="ref">
        <Outside bare href={remote?.state === "gone" ? null : item.external_url}>
          {item.external_id}
        </Outside>
      </span>
      <span className="grow">{item.title}</span>
      {remote?.category && <small>{remote.assignee ?? "Unassigned"}</small>}
      {aside && <Badge>{aside}</Badge>}
      {remote?.state ? <RemoteBadges item={item} /> : <small>Not checked</small>}
    </div>
  );
}
