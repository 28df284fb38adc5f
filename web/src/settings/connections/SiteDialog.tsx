import { useState } from "react";
import { api, read } from "../../api/client";
import { useAction } from "../../api/useAction";
import { Dialog } from "../../ui/Dialog";
import { Check, TextField } from "../../ui/fields";
import { Outside } from "../../ui/Outside";
import { toast } from "../../ui/toasts";
import { type Connection, SecretField, TestButton, TrialOutcome, useTrial } from "./trial";

const TOKENS = "https://id.atlassian.com/manage-profile/security/api-tokens";

export function SiteDialog({ now, onClose }: { now: Connection; onClose: () => void }) {
  const [typed, setTyped] = useState({
    site: now.site ?? "",
    email: now.email ?? "",
    token: "",
    confluence_token: "",
    twoTokens: now.saved.includes("confluence_token"),
  });
  const { site, email, twoTokens } = typed;
  const body = {
    site,
    email,
    token: typed.token || null,
    confluence_token: twoTokens ? typed.confluence_token || null : "",
  };
  const trial = useTrial("atlassian");
  const save = useAction(() => read(api.PUT("/api/connections/atlassian", { body })), {
    showsError: true,
    done(saved) {
      onClose();
      toast(`You now publish to ${saved.site}.`);
    },
  });
  const field = <Key extends keyof typeof typed>(key: Key) => ({
    value: typed[key],
    onChange(value: (typeof typed)[Key]) {
      setTyped({ ...typed, [key]: value });
      trial.reset();
      save.reset();
    },
  });
  const saved = (secret: string) => site.trim() === now.site && now.saved.includes(secret);
  return (
    <Dialog
      title="Connect Confluence and Jira"
      submit="Save"
      action={save}
      onSubmit={() => {
        trial.reset();
        save.mutate();
      }}
      onClose={onClose}
      aside={<TestButton trial={trial} body={body} />}
    >
      <p className="muted">
        Pages and issues are published under your name. Your token is stored encrypted, and nobody
        else can see it.
      </p>
      <TextField
        label="Site address"
        required
        placeholder="https://acme.atlassian.net"
        hint="A link to any of its pages or issues will do."
        {...field("site")}
      />
      <TextField label="Email" required inputMode="email" {...field("email")} />
      <SecretField
        label={twoTokens ? "API token for Jira" : "API token"}
        saved={saved("token")}
        hint={<Outside href={TOKENS}>Make one in your Atlassian account</Outside>}
        {...field("token")}
      />
      <Check
        label="I have a separate token for Confluence"
        hint="A token with scopes may be for one product only."
        {...field("twoTokens")}
      />
      {twoTokens && (
        <SecretField
          label="Confluence token"
          saved={saved("confluence_token")}
          {...field("confluence_token")}
        />
      )}
      <TrialOutcome trial={trial} />
    </Dialog>
  );
}
