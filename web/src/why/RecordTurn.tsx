import { GitFork } from "lucide-react";
import { useState } from "react";
import { createPortal } from "react-dom";
import { api, read, readAll } from "../api/client";
import type { Decision } from "../api/queries";
import { useAction } from "../api/useAction";
import { OnlyFor } from "../members/OnlyFor";
import { RecordPassage } from "../proposals/RecordPassage";
import { to } from "../shell/paths";
import { Button, LinkButton } from "../ui/Button";

type Props = { source_id: string; turn_id: string };

async function readTurn({ source_id, turn_id }: Props) {
  const path = { source_id };
  const source = await read(api.GET("/api/sources/{source_id}", { params: { path } }));
  const all = await readAll(({ cursor }) =>
    api.GET("/api/sources/{source_id}/turns", { params: { path, query: { cursor, limit: 5000 } } }),
  );
  const turns = all.filter((turn) => turn.turn_id === turn_id);
  if (turns.length === 0) throw new Error(`That passage is no longer in “${source.title}”.`);
  return { source, turns };
}

/** Offers to record what was only discussed, in words that the PM can correct first. */
export function RecordTurn(props: Props) {
  const [recorded, setRecorded] = useState<Decision>();
  const open = useAction(() => readTurn(props), { waitForScreen: false });
  if (recorded) {
    return (
      <LinkButton icon={GitFork} href={to.decision(recorded)}>
        Recorded as {recorded.ref}
      </LinkButton>
    );
  }
  return (
    <>
      <OnlyFor least="editor">
        <Button icon={GitFork} busy={open.isPending} onClick={() => open.mutate()}>
          Record it as a decision
        </Button>
      </OnlyFor>
      {open.data &&
        createPortal(
          <RecordPassage {...open.data} onClose={open.reset} onRecorded={setRecorded} />,
          document.body,
        )}
    </>
  );
}
