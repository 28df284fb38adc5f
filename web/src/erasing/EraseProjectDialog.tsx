import { useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { api, read } from "../api/client";
import type { Project } from "../api/queries";
import { forgetChats } from "../chat/useEvents";
import { Confirm } from "../ui/Confirm";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { eraseIfSeen, tryErasing, WorkList } from "./work";

export function EraseProjectDialog({
  project,
  onClose,
}: {
  project: Project;
  onClose: () => void;
}) {
  const [, navigate] = useLocation();
  const path = { project_id: project.project_id };
  const erase = (confirm: boolean) =>
    read(api.DELETE("/api/projects/{project_id}", { params: { path, query: { confirm } } }));
  // A project, even an empty one, is never erased unconfirmed, so this only reads.
  const going = useQuery({
    queryKey: ["erasure", path],
    queryFn: () => tryErasing(erase),
    gcTime: 0,
  });

  async function perform() {
    if (await eraseIfSeen(erase, going.data)) {
      throw new Error("The project has changed. Look at the list again before you erase it.");
    }
    navigate("/", { replace: true });
    forgetChats();
  }

  return (
    <Confirm
      title={`Erase ${project.name}?`}
      submit="Erase the project"
      danger
      {...{ perform, onClose }}
    >
      <p>
        Its sessions, imported notes, memory and the history of every decision are deleted. This
        cannot be taken back. Nothing is deleted from Confluence or Jira.
      </p>
      {project.member_count > 1 && (
        <Notice
          tone="warning"
          title={`It is erased for all ${project.member_count} members, with their chats in it. To go alone, hand it over and leave it.`}
        />
      )}
      <Loaded query={going}>{(work) => work && <WorkList work={work} />}</Loaded>
    </Confirm>
  );
}
