import { CircleCheck, CircleOff, Pause, Pencil, Trash2 } from "lucide-react";
import { api, read } from "../api/client";
import { ofSession, type Session } from "../api/queries";
import { useAction } from "../api/useAction";
import { EraseSessionDialog } from "../erasing/EraseSessionDialog";
import { Confirm } from "../ui/Confirm";
import { Menu } from "../ui/Menu";
import { RenameDialog } from "../ui/RenameDialog";
import { useDialog } from "../ui/useDialog";

type Move = "pause" | "resume" | "complete" | "abandon";

export const moveSession = (session: Session, move: Move) =>
  read(api.POST(`/api/sessions/{session_id}/${move}`, ofSession(session.session_id)));

export function SessionMenu({ session }: { session: Session }) {
  const { open, opener, close } = useDialog<"rename" | "complete" | "abandon" | "erase">();
  const pause = useAction(() => moveSession(session, "pause"));
  const { session_id: id, status } = session;
  const ongoing = status === "active" || status === "paused";
  const rename = (title: string) =>
    read(api.PUT("/api/sessions/{session_id}", { ...ofSession(id), body: { title } }));
  return (
    <>
      <Menu
        label="Session actions"
        items={[
          { label: "Rename", icon: Pencil, run: opener("rename") },
          status === "active" && { label: "Pause", icon: Pause, run: () => pause.mutate() },
          ongoing && { label: "Finish", icon: CircleCheck, run: opener("complete") },
          ongoing && { label: "Abandon", icon: CircleOff, run: opener("abandon") },
          { label: "Erase", icon: Trash2, run: opener("erase"), danger: true },
        ]}
      />
      {open === "rename" && (
        <RenameDialog
          title="Rename the session"
          name={session.title}
          onClose={close}
          {...{ id, rename }}
        />
      )}
      {(open === "complete" || open === "abandon") && (
        <Confirm
          title={open === "complete" ? "Finish this session?" : "Abandon this session?"}
          submit={open === "complete" ? "Finish session" : "Abandon session"}
          perform={() => moveSession(session, open)}
          onClose={close}
        >
          <p>It cannot be resumed. Its decisions and documents stay in {session.project}.</p>
        </Confirm>
      )}
      {open === "erase" && <EraseSessionDialog session={session} onClose={close} />}
    </>
  );
}
