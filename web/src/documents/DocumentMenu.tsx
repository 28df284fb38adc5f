import { Download, MessageSquare } from "lucide-react";
import { useLocation } from "wouter";
import type { Artifact } from "../api/queries";
import { useMyId } from "../reviews/people";
import { to } from "../shell/paths";
import { download } from "../ui/files";
import { Menu } from "../ui/Menu";

export function DocumentMenu({ artifact }: { artifact: Artifact }) {
  const [, navigate] = useLocation();
  const { session_id } = artifact;
  const isMine = artifact.requested_by === useMyId();
  const save = () => download(`${artifact.title}.md`, artifact.content);
  return (
    <Menu
      label="Document actions"
      items={[
        artifact.version > 0 && { label: "Export Markdown", icon: Download, run: save },
        isMine &&
          session_id !== null && {
            label: "Open its session",
            icon: MessageSquare,
            run: () => navigate(to.session({ session_id })),
          },
      ]}
    />
  );
}
