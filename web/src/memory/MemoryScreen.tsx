import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Brain, SearchX, Upload } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { cache } from "../api/cache";
import { api, read, type Schemas } from "../api/client";
import { pace } from "../api/pace";
import type { Project } from "../api/queries";
import { OnlyFor } from "../members/OnlyFor";
import { to } from "../shell/paths";
import { Screen } from "../shell/Screen";
import { Button, LinkButton, Spinner } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { SearchBox, Segments } from "../ui/fields";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { useSettled } from "../ui/useSettled";
import { count } from "../ui/words";
import { MemoryList } from "./MemoryList";
import { Passages, usePassages } from "./Passages";

const TIERS = [
  ["all", "All"],
  ["L2", "Facts"],
  ["L3", "Summaries"],
  ["L4", "Lessons"],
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
        <OnlyFor least="editor">
          <LinkButton icon={Upload} href={to.sources(project)}>
            Add sources
          </LinkButton>
        </OnlyFor>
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
          title={`Some of your text has not been learned from yet. That will be tried again, and search still works. Details: ${count(status.failed, "job")} failed.`}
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
  const withPassages = !tier || tier === "L1";
  const fromSources = usePassages(project, withPassages ? query : "");

  function results({ items, missing }: Schemas["Results"], passages: Schemas["Passage"][]) {
    const quoted = new Set(passages.flatMap(({ turns }) => turns.map((turn) => turn.turn_id)));
    const learned = items.filter((item) => item.tier !== "L1");
    const said = items.filter((item) => item.tier === "L1" && !quoted.has(item.id));
    const ofLearned = learned.length > 0 && (
      <Section title="Decided and learned">
        <MemoryList items={learned} />
      </Section>
    );
    const learnedIsBest = items[0] === learned[0];
    return (
      <>
        {missing.length > 0 && (
          <Notice
            tone="warning"
            title={`Some results may be missing. Try again shortly. Details: No answer from ${missing.join(", ")}.`}
          />
        )}
        {items.length + passages.length === 0 && <Empty icon={SearchX} title="Nothing matches" />}
        {learnedIsBest && ofLearned}
        {passages.length > 0 && (
          <Section title="In your sources">
            <Passages passages={passages} query={query} />
          </Section>
        )}
        {!learnedIsBest && ofLearned}
        {said.length > 0 && (
          <Section title={passages.length ? "Also said" : "Said"}>
            <MemoryList items={said} />
          </Section>
        )}
      </>
    );
  }

  return (
    <Loaded query={found}>
      {(hits) => <Loaded query={fromSources}>{(passages) => results(hits, passages)}</Loaded>}
    </Loaded>
  );
}

const Section = ({ title, children }: { title: string; children: ReactNode }) => (
  <section className="stack">
    <h2>{title}</h2>
    {children}
  </section>
);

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
