import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { api, once, read } from "../api/client";
import type { Project } from "../api/queries";
import { useAction } from "../api/useAction";
import { account } from "../auth/account";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Radios, TextField } from "../ui/fields";
import { Notice } from "../ui/Notice";
import { toast } from "../ui/toasts";
import { dayOf } from "../ui/words";
import { joinLink } from "./joinLink";
import type { Invitation } from "./queries";
import { asA, roleOptions } from "./roles";

export type Issued = Invitation & { code: string };
type Asked = { role: Invitation["role"]; email: string | null };
type Props = { project: Project; onIssued: (issued: Issued) => void; onClose: () => void };

const ROLES = roleOptions(["editor", "reviewer", "viewer"]);

export function InviteDialog({ project: { project_id, name }, onIssued, onClose }: Props) {
  const [role, setRole] = useState<Invitation["role"]>("reviewer");
  const [email, setEmail] = useState("");
  const local = account.useValue().method === "token";
  const invite = useAction(
    (body: Asked, key) =>
      read(
        api.POST("/api/projects/{project_id}/invitations", {
          params: { path: { project_id }, header: once(key) },
          body,
        }),
      ),
    {
      showsError: true,
      done(issued) {
        onClose();
        onIssued(issued);
      },
    },
  );
  return (
    <Dialog
      title={`Invite someone to ${name}`}
      submit="Create the link"
      action={invite}
      onSubmit={() => invite.mutate({ role, email: email.trim() || null })}
      onClose={onClose}
    >
      <Radios label="Role" options={ROLES} value={role} onChange={setRole} />
      <TextField
        label="Email"
        type="email"
        optional
        hint={
          local
            ? "Only to remind you whom the link is for. Nothing is sent."
            : "For someone with no account yet. They get a temporary password by email, and the link from you."
        }
        value={email}
        onChange={setEmail}
      />
      <p className="muted">
        They will see all of this project's decisions, questions, sources and documents, earlier
        ones too, and nothing of your chats.
      </p>
    </Dialog>
  );
}

export function IssuedLink({ issued }: { issued: Issued }) {
  const [copied, setCopied] = useState(false);
  const link = joinLink(issued.code);
  const local = account.useValue().method === "token";
  const copy = () =>
    navigator.clipboard.writeText(link).then(
      () => setCopied(true),
      () => toast("The browser did not allow copying. Select the link and copy it.", "danger"),
    );
  return (
    <Notice
      tone="success"
      role="status"
      title={`Send this link to ${issued.email ?? "the person whom you invite"}`}
    >
      <div className="row">
        <input
          className="grow"
          aria-label="Invitation link"
          readOnly
          value={link}
          onFocus={(event) => event.target.select()}
        />
        <Button icon={copied ? Check : Copy} onClick={copy}>
          {copied ? "Copied" : "Copy"}
        </Button>
      </div>
      <p>
        It lets one person join as {asA(issued.role)}, until {dayOf(issued.expires_at)}, and is
        shown only now.{local && " It works on this computer only, in any browser or profile."}
      </p>
    </Notice>
  );
}
