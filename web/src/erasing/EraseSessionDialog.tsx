import { useState } from "react";
import { useLocation } from "wouter";
import { api, read } from "../api/client";
import type { Session } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import { forgetChats } from "../chat/useEvents";
import { to } from "../shell/paths";
import { Dialog } from "../ui/Dialog";
import { Radios } from "../ui/fields";
import { eraseIfSeen, type Work, WorkList } from "./work";

const EXTENTS = [
  [
    "conversation",
    "Only the conversation",
    "Its decisions, questions and documents stay in the project.",
  ],
  ["work", "The conversation and its work", "You see the list before any of its work goes."],
] as const;

export function EraseSessionDialog({
  session,
  onClose,
}: {
  session: Session;
  onClose: () => void;
}) {
  const [, navigate] = useLocation();
  const [extent, setExtent] = useState<"conversation" | "work">("conversation");
  const [listed, setListed] = useState<Work>();
  const isOwner = useCan("owner");
  const keep = extent === "conversation" ? "work" : undefined;
  const shown = keep ? undefined : listed;
  const path = { session_id: session.session_id };
  const erase = useAction(
    async () => {
      const unseen = await eraseIfSeen(
        (confirm) =>
          read(
            api.DELETE("/api/sessions/{session_id}", {
              params: { path, query: { confirm, keep } },
            }),
          ),
        shown,
      );
      if (unseen) return setListed(unseen);
      navigate(to.project(session), { replace: true });
      forgetChats();
    },
    { showsError: true },
  );
  return (
    <Dialog
      title="Erase this session?"
      submit={
        keep ? "Erase the conversation" : shown ? "Erase all of this" : "Erase with its work…"
      }
      danger
      action={erase}
      onSubmit={() => erase.mutate()}
      onClose={onClose}
    >
      <Radios
        label="What to erase"
        options={isOwner ? EXTENTS : [EXTENTS[0]]}
        value={extent}
        onChange={setExtent}
      />
      {shown && <WorkList work={shown} />}
      <p className="muted">
        This cannot be taken back. Preferences that you stated stay, and nothing is deleted from
        Confluence or Jira.
      </p>
    </Dialog>
  );
}
