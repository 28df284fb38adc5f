import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Brain, SearchX, Upload } from "lucide-react";
import { useEffect, useState } from "react";
import { cache } from "../api/cache";
import { api, read } from "../api/client";
import { pace } from "../api/pace";
import type { Project } from "../api/queries";
import { to } from "../shell/paths";
import { Screen } from "../shell/Screen";
import { Button, LinkButton, Spinner } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { SearchBox, Segments } from "../ui/fields";
import { Loaded } from "../ui/Loaded";
import { Notice, Warnings } from "../ui/Notice";
import { count } from "../ui/words";
import { MemoryList } from "./MemoryList";

const TIERS = [
  ["all", "All"],
  ["L2", "Facts"],
  ["L3", "Episodes"],
  ["L4", "Knowledge"],
  ["L1", "Said"],
] as const;

type Tier = (typeof TIERS)[number][0];
type Within = { project: string; tier?: Exclude<Tier, "all"> };

export function MemoryScreen({ project }: { project: Project }) {
  const [typed, setTyped] = useState("");
  const [tier, setTier] = useState<Tier>("all");
  const query = useSettled(typed.trim());
  const within = { project: project.project_id, tier: tier === "all" ? undefined : tier };
  return (
    <Screen
      title="Memory"
      parent={{ name: project.name, href: to.project(project) }}
      actions={
        <LinkButton icon={Upload} href={to.sources(project)}>
          Add sources
        </LinkButton>
      }
    >
      <div className="stack">
        <SearchBox label="Search what was said and learned" value={typed} onChange={setTyped} />
        <Segments label="Kind of memory" options={TIERS} value={tier} onChange={setTier} />
        <Progress />
        {query ? <Found query={query} {...within} /> : <Learned {...within} />}
      </div>
    </Screen>
  );
}

/** The text, once the PM has paused in typing it. */
function useSettled(text: string) {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), 250);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

function Progress() {
  const status = useQuery({
    queryKey: ["memory status"],
    queryFn: () => read(api.GET("/api/memory/status")),
    refetchInterval: ({ state }) => 3 * pace(!!state.data?.pending),
  }).data;
  const pending = status?.pending;
  useEffect(() => {
    if (pending === 0) cache.invalidateQueries({ queryKey: ["memory"] });
  }, [pending]);
  return (
    <>
      {!!pending && (
        <p className="row muted" role="status">
          <Spinner /> Reading {count(pending, "new item")}…
        </p>
      )}
      {!!status?.failed && (
        <Notice
          tone="warning"
          title={`Learning from your text failed in ${count(status.failed, "job")}, which will be tried again. Search still works.`}
        />
      )}
    </>
  );
}

function Found({ query, project, tier }: Within & { query: string }) {
  const body = { query, project, tiers: tier && [tier], top_k: 20 };
  const found = useQuery({
    queryKey: ["memory", "search", body],
    queryFn: () => read(api.POST("/api/memory/search", { body })),
  });
  return (
    <Loaded query={found}>
      {({ items, missing }) => (
        <>
          <Warnings title="These could not be searched just now" lines={missing} />
          {items.length ? (
            <MemoryList items={items} />
          ) : (
            <Empty icon={SearchX} title="Nothing matches" />
          )}
        </>
      )}
    </Loaded>
  );
}

function Learned(within: Within) {
  const learned = useInfiniteQuery({
    queryKey: ["memory", "list", within],
    queryFn: ({ pageParam: cursor }) =>
      read(api.GET("/api/memory", { params: { query: { ...within, cursor, limit: 50 } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.items),
  });
  return (
    <Loaded query={learned}>
      {(items) =>
        items.length === 0 ? (
          <Empty icon={Brain} title="Nothing learned yet">
            WhyLedger learns from your decisions and from notes that you import. All that was said
            can be searched at once.
          </Empty>
        ) : (
          <>
            <MemoryList items={items} />
            {learned.hasNextPage && (
              <Button busy={learned.isFetchingNextPage} onClick={() => learned.fetchNextPage()}>
                Show more
              </Button>
            )}
          </>
        )
      }
    </Loaded>
  );
}
