import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { api, read } from "../api/client";
import type { Artifact } from "../api/queries";
import { useOther } from "../reviews/people";
import { isOpen, type Thread, useThreads } from "../reviews/queries";
import { NotCited } from "../text/Cited";
import { Rich } from "../text/Rich";
import { withCitations } from "../text/sources";
import { fromStorage } from "../text/storage";
import { type Node, textOf } from "../text/tree";
import { Loaded } from "../ui/Loaded";
import { Warnings } from "../ui/Notice";
import { Outside } from "../ui/Outside";
import { When } from "../ui/words";
import { atLine, Commentable } from "./Commentable";
import { Coverage } from "./Coverage";
import type { Comments } from "./comments";
import { TARGETS, TYPES } from "./labels";
import { useLinkedSection } from "./useLinkedSection";

const BLOCKS_IN_A_PART = 100;
const NO_LINES = new Map<number, string>();

export function Reader({ artifact, comments }: { artifact: Artifact; comments: Comments }) {
  const { artifact_id, project_id, version, title, citations } = artifact;
  const rendered = useQuery({
    queryKey: ["rendered", artifact_id, version],
    queryFn: () =>
      read(
        api.GET("/api/artifacts/{artifact_id}/versions/{number}/rendered", {
          params: { path: { artifact_id, number: version } },
        }),
      ),
    enabled: version > 0,
    staleTime: "static",
    // So that settling a mark does not lose the PM's place in the text.
    placeholderData: keepPreviousData,
  });
  const body = rendered.data?.body ?? "";
  const text = useMemo(() => {
    const nodes = withoutTitle(fromStorage(body), title);
    const linked = citations.length ? withCitations(nodes, citations, project_id) : nodes;
    return inParts(linked).map((part, at) => <Rich key={at} nodes={part} atLine={atLine} />);
  }, [body, title, citations, project_id]);
  const untied = useMemo(() => new Set(artifact.untied.map((each) => each.ref)), [artifact.untied]);
  const threads = useThreads(artifact);
  const discussed = useMemo(() => byShownLine(threads.filter(isOpen), body), [threads, body]);
  const by = useOther()(artifact.version_by, artifact.version_by_name);
  const showSection = useLinkedSection();
  if (version === 0) return null;
  return (
    <Loaded query={rendered}>
      {({ warnings }) => (
        <>
          <Warnings title="Some of this will not be published as it was typed" lines={warnings} />
          <article aria-label="The document">
            <p className="document-title">{title}</p>
            <p className="muted">
              {TYPES[artifact.artifact_type].name} · Version {version} · {by && `${by} · `}
              <When at={artifact.updated_at} />
              {artifact.external_url && artifact.publish_target !== "none" && (
                <>
                  {" · "}
                  <Outside href={artifact.external_url}>
                    Open in {TARGETS[artifact.publish_target]}
                  </Outside>
                </>
              )}
            </p>
            <Coverage artifact={artifact} />
            <Commentable
              comments={comments}
              discussed={discussed}
              enabled={artifact.allowed.includes("request_revision") && !rendered.isPlaceholderData}
            >
              <NotCited value={untied}>
                <div className="document" ref={showSection}>
                  {text}
                </div>
              </NotCited>
            </Commentable>
          </article>
        </>
      )}
    </Loaded>
  );
}

/** A paragraph or a block of code is shown as its first line, whichever a thread is on. */
function byShownLine(threads: Thread[], body: string) {
  if (threads.length === 0) return NO_LINES;
  const shown = [...body.matchAll(/<\w+ data-line="(\d+)"/g)].map((each) => Number(each[1]));
  return new Map(
    threads
      .toReversed()
      .map(({ line, thread_id }) => [shown.findLast((at) => at <= (line ?? 0)) ?? 0, thread_id]),
  );
}

/** As on the published page, a first heading that repeats the title is left out. */
function withoutTitle(nodes: Node[], title: string): Node[] {
  const [first, ...rest] = nodes;
  const heading = typeof first === "object" && first.children[0];
  const repeats =
    typeof heading === "object" && heading.tag === "h1" && textOf(heading).trim() === title;
  return repeats ? rest : nodes;
}

/** The browser lays out only the parts of a long document that are near the window. */
function inParts(nodes: Node[]): Node[][] {
  const length = Math.ceil(nodes.length / BLOCKS_IN_A_PART);
  return Array.from({ length }, (_, at) =>
    nodes.slice(at * BLOCKS_IN_A_PART, (at + 1) * BLOCKS_IN_A_PART),
  );
}
