import { SearchX } from "lucide-react";
import { useState } from "react";
import type { ArtifactSummary } from "../api/queries";
import { Empty } from "../ui/Empty";
import { SearchBox, Segments } from "../ui/fields";
import { matches } from "../ui/matching";
import { Paged } from "../ui/Paged";
import { DocumentRow } from "./DocumentRow";
import { isStale, TYPES } from "./labels";

/** A list that is taken in at a glance needs no filters. */
const FEW = 5;
const VIEWS = [
  ["all", "All"],
  ["review", "In review"],
  ["approved", "Approved"],
  ["published", "Published"],
  ["stale", "Stale"],
] as const;

type View = (typeof VIEWS)[number][0];

const isIn = (view: View, each: ArtifactSummary) =>
  view === "all" || (view === "stale" ? isStale(each) : each.status === view);

const wordsOf = ({ title, artifact_type, tags, version_by_name }: ArtifactSummary) => [
  title,
  TYPES[artifact_type].name,
  version_by_name,
  ...tags.map((tag) => `#${tag}`),
];

export function DocumentList({ all }: { all: ArtifactSummary[] }) {
  const [typed, setTyped] = useState("");
  const [view, setView] = useState<View>("all");
  const found = all
    .filter((each) => isIn(view, each) && matches(typed, wordsOf(each)))
    .toSorted((a, b) => Date.parse(b.updated_at) - Date.parse(a.updated_at));
  return (
    <>
      {all.length > FEW && (
        <>
          <SearchBox label="Search titles, tags and authors" value={typed} onChange={setTyped} />
          <Segments label="Which documents" options={VIEWS} value={view} onChange={setView} />
        </>
      )}
      {found.length === 0 ? (
        <Empty icon={SearchX} title="No document matches" />
      ) : (
        <div className="list">
          <Paged items={found}>
            {(each) => <DocumentRow key={each.artifact_id} artifact={each} />}
          </Paged>
        </div>
      )}
    </>
  );
}
