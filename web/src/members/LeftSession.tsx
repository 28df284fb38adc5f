import { useQuery } from "@tanstack/react-query";
import { Download, Trash2 } from "lucide-react";
import { useLocation } from "wouter";
import { api, read } from "../api/client";
import { ofSession } from "../api/queries";
import { forgetChats } from "../chat/useEvents";
import { Screen } from "../shell/Screen";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { download } from "../ui/files";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { useDialog } from "../ui/useDialog";

/** A session in a project that the person has left: theirs to take along, or to erase. */
export function LeftSession({ id }: { id: string }) {
  const [, navigate] = useLocation();
  const dialog = useDialog<"erase">();
  const transcript = useQuery({
    queryKey: ["transcript", id],
    queryFn: () => read(api.GET("/api/sessions/{session_id}/export", ofSession(id))),
  });
  async function erase() {
    const params = { ...ofSession(id).params, query: { keep: "work" as const } };
    await read(api.DELETE("/api/sessions/{session_id}", { params }));
    navigate("/", { replace: true });
    forgetChats();
  }
  return (
    <Loaded query={transcript}>
      {({ title, content }) => (
        <Screen title={title}>
          <Notice
            title="You are no longer a member of this session’s project"
            actions={
              <>
                <Button icon={Download} onClick={() => download(`${title}.md`, content)}>
                  Download the conversation
                </Button>
                <Button icon={Trash2} onClick={dialog.opener("erase")}>
                  Erase it
                </Button>
              </>
            }
          >
            <p>The conversation is still yours, and nobody else can read it.</p>
          </Notice>
          {dialog.open && (
            <Confirm
              title="Erase this session?"
              submit="Erase the conversation"
              danger
              perform={erase}
              onClose={dialog.close}
            >
              <p>What you recorded stays in the project. This cannot be taken back.</p>
            </Confirm>
          )}
        </Screen>
      )}
    </Loaded>
  );
}
