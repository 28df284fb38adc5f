import { Globe, Sparkles } from "lucide-react";
import { api, read } from "../../api/client";
import { useDeployed } from "../../shell/Setup";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { Notice } from "../../ui/Notice";
import { useDialog } from "../../ui/useDialog";
import { ModelDialog } from "./ModelDialog";
import { choiceOf, PROVIDERS } from "./providers";
import { SiteDialog } from "./SiteDialog";
import { type Connection, TrialOutcome, useTrial } from "./trial";

const KINDS = {
  model: { title: "Model", icon: Sparkles, Form: ModelDialog, connect: "Connect a model" },
  atlassian: {
    title: "Confluence and Jira",
    icon: Globe,
    Form: SiteDialog,
    connect: "Connect your site",
  },
};

function inUse({ name, origin, site, email, model, base_url }: Connection, deployed: boolean) {
  if (name === "atlassian") {
    if (origin === "user") return `${site}, as ${email}`;
    if (site) return `${site}, with this installation’s account. Connect to publish as yourself.`;
    return deployed
      ? "No site is connected, so nothing can be published yet."
      : "Publishing goes to the sandbox, a practice site on this computer.";
  }
  if (!model || model === "none") {
    return "No model is connected. Open conversation and written drafts need one.";
  }
  const choice = choiceOf(model, base_url);
  if (origin !== "user") return `${choice.name}, set for everyone here`;
  return `${choice.name}, at ${choice.address || PROVIDERS[choice.provider].name}`;
}

function afterwards({ name, fallback }: Connection, deployed: boolean) {
  if (name === "model")
    return `You go on ${fallback ? "with this installation’s" : "with no"} model.`;
  const site = fallback ?? (deployed ? null : "the sandbox");
  return `What you published stays. ${site ? `You then publish to ${site}.` : ""}`;
}

export function ConnectionRow({ now }: { now: Connection }) {
  const { name, origin, problem } = now;
  const { title, icon: Icon, Form, connect } = KINDS[name];
  const deployed = useDeployed();
  const trial = useTrial(name);
  const dialog = useDialog<"form" | "remove">();
  const open = (which: "form" | "remove") => () => {
    trial.reset();
    dialog.opener(which)();
  };
  return (
    <fieldset className="own-connection" aria-label={title}>
      <div className="list-row">
        <Icon />
        <div className="grow">
          <p className="strong">
            {title} {origin === "user" && !problem && <Badge tone="accent">Yours</Badge>}
          </p>
          <small>{inUse(now, deployed)}</small>
        </div>
        <div className="row">
          {origin !== "none" && (
            <Button small busy={trial.isPending} onClick={() => trial.mutate({})}>
              Test
            </Button>
          )}
          {now.editable && (
            <Button small onClick={open("form")}>
              {origin === "user" ? "Change" : connect}
            </Button>
          )}
          {origin === "user" && (
            <Button small kind="quiet" onClick={open("remove")}>
              Disconnect
            </Button>
          )}
        </div>
      </div>
      {problem && trial.isIdle && <Notice tone="warning" role="alert" title={problem} />}
      <TrialOutcome trial={trial} />
      {dialog.open === "form" && <Form now={now} onClose={dialog.close} />}
      {dialog.open === "remove" && (
        <Confirm
          title={`Disconnect ${name === "model" ? "your model" : now.site}?`}
          submit="Disconnect"
          danger
          perform={() => read(api.DELETE(`/api/connections/${name}`))}
          onClose={dialog.close}
        >
          <p>
            Your saved {name === "model" ? "key" : "token"} is deleted. {afterwards(now, deployed)}
          </p>
        </Confirm>
      )}
    </fieldset>
  );
}
