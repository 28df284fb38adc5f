import { useQuery } from "@tanstack/react-query";
import { Eraser } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, read, type Schemas } from "../api/client";
import { useProjects } from "../api/queries";
import { useCan } from "../api/role";
import { forgetChats } from "../chat/useEvents";
import { sourcePath, to } from "../shell/paths";
import { Cited } from "../text/Cited";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { Disclosure } from "../ui/Disclosure";
import { Details } from "../ui/Explained";
import { Check } from "../ui/fields";
import { Loaded } from "../ui/Loaded";
import { useDialog } from "../ui/useDialog";
import { count, dayOf, humanised } from "../ui/words";

type Item = Schemas["MemoryItem"];

const SOURCES_SHOWN = 8;
const ORIGINS: Partial<Record<Schemas["ItemSource"]["kind"], string>> = {
  entry: "Recorded in the project’s ledger",
  import: "From notes that you imported",
  file: "From a file that you imported",
  agent: "Noted by the assistant",
};

const ofItem = (item_id: string) => ({ params: { path: { item_id } } });
const percent = (share: number) => `${Math.round(share * 100)}%`;

const weightOf = (ciar: NonNullable<Item["ciar"]>) =>
  `Weight ${percent(ciar.score)}: ${percent(ciar.certainty)} certain, ${percent(ciar.impact)} impact, ` +
  `${ciar.in_force ? "does not fade while in force" : `${percent(ciar.decay)} fresh`}, ` +
  `used ${count(ciar.accesses, "time")}.`;

function captionOf(item: Item): string {
  const imported = !item.conversation?.startsWith("session:") && item.title;
  const when = (item.source_id && item.day) || item.timestamp;
  const what =
    item.tier === "L1"
      ? [item.speaker ?? "Said", imported]
      : [item.ref, item.tier === "L3" ? "Summary" : humanised(item.type)];
  return [...what, when && dayOf(when)].filter(Boolean).join(" · ");
}

export function MemoryList({ items }: { items: Item[] }) {
  const isShared = useProjects().data?.some(
    (each) => each.project_id === items[0]?.project_id && each.member_count > 1,
  );
  return (
    <div className="list">
      {items.map((item) => (
        <Disclosure
          key={item.id}
          summary={
            <>
              <span className="grow">
                <span className="clamp typed">{item.text}</span>
                <small>{captionOf(item)}</small>
              </span>
              {isShared && item.private_to && <Badge>Only you</Badge>}
              {item.valid_until && <Badge>No longer holds</Badge>}
            </>
          }
        >
          <ItemDetail item={item} />
        </Disclosure>
      ))}
    </div>
  );
}

/** Why it is remembered, and the way to forget it. */
function ItemDetail({ item }: { item: Item }) {
  const dialog = useDialog<"forget">();
  const mayForget = useCan("editor") || !!item.private_to;
  const { ciar, sources, project_id, source_id } = item;
  return (
    <>
      {project_id && source_id ? (
        <Link href={sourcePath({ project_id, source_id }, { turn_id: item.id })}>
          Open in {item.title}
        </Link>
      ) : (
        sources
          .slice(0, SOURCES_SHOWN)
          .map((source) => (
            <Source key={source.kind + source.id} source={source} itemId={item.id} />
          ))
      )}
      {sources.length > SOURCES_SHOWN && (
        <small>and {count(sources.length - SOURCES_SHOWN, "more source")}</small>
      )}
      {ciar && <Details text={weightOf(ciar)} />}
      {item.ref ? (
        <small>
          To take this back, retract <Cited text={item.ref} />.
        </small>
      ) : (
        item.project_id &&
        mayForget && (
          <div className="row">
            <Button small icon={Eraser} onClick={dialog.opener("forget")}>
              Forget
            </Button>
          </div>
        )
      )}
      {dialog.open && <ForgetDialog item={item} onClose={dialog.close} />}
    </>
  );
}

type ForgetProps = { item: Pick<Item, "id" | "text">; onClose: () => void };

export function ForgetDialog({ item, onClose }: ForgetProps) {
  const [chosen, setChosen] = useState<string[]>([]);
  const sources = useQuery({
    queryKey: ["memory sources", item.id],
    queryFn: () => read(api.GET("/api/memory/{item_id}/sources", ofItem(item.id))),
    staleTime: "static",
    gcTime: 0,
  });
  async function perform() {
    const params = { ...ofItem(item.id).params, query: { sources: chosen.join() } };
    await read(api.DELETE("/api/memory/{item_id}", { params }));
    forgetChats();
  }
  return (
    <Confirm title="Forget this?" submit="Forget for good" danger {...{ perform, onClose }}>
      <p className="quoted clamp">{item.text}</p>
      <p>All that was learned from it goes too, and importing it again will not bring it back.</p>
      <Loaded query={sources}>
        {({ items }) =>
          items.length > 0 && (
            <fieldset className="stack">
              <legend>
                Forget what it was learned from too? Otherwise search still finds that.
              </legend>
              {items.map((each) => (
                <Check
                  key={each.id}
                  label={<span className="clamp">{each.text}</span>}
                  hint={captionOf(each)}
                  value={chosen.includes(each.id)}
                  onChange={(on) =>
                    setChosen(on ? [...chosen, each.id] : chosen.filter((id) => id !== each.id))
                  }
                />
              ))}
            </fieldset>
          )
        }
      </Loaded>
    </Confirm>
  );
}

function Source({
  source: { kind, id },
  itemId,
}: {
  source: Schemas["ItemSource"];
  itemId: string;
}) {
  const inMemory = ["turn", "fact", "episode"].includes(kind) && id !== itemId;
  const origin = useQuery({
    queryKey: ["memory source", id],
    queryFn: () => read(api.GET("/api/memory/{item_id}", ofItem(id))),
    enabled: inMemory,
    staleTime: "static",
    gcTime: 0,
  }).data;
  if (kind === "session")
    return <Link href={to.session({ session_id: id })}>From this session</Link>;
  if (kind === "artifact")
    return <Link href={to.document({ artifact_id: id })}>From this document</Link>;
  if (!origin) return ORIGINS[kind] && <p className="muted">{ORIGINS[kind]}</p>;
  return (
    <div className="quoted">
      <small>Learned from: {captionOf(origin)}</small>
      <p className="typed">{origin.text}</p>
    </div>
  );
}
