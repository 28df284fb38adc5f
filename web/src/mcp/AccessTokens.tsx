import { useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { useState } from "react";
import { api, read, readAll, type Schemas } from "../api/client";
import { useAction } from "../api/useAction";
import { Button, IconButton } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { Segments } from "../ui/fields";
import { Failure, Notice } from "../ui/Notice";
import { toast } from "../ui/toasts";
import { dayOf } from "../ui/words";
import { CLIENTS } from "./clients";

type ClientKey = keyof typeof CLIENTS;
const CHOICES = Object.entries(CLIENTS).map(([key, { name }]) => [key as ClientKey, name] as const);

export function AccessTokens() {
  const [name, setName] = useState("");
  const [client, setClient] = useState<ClientKey>("claude");
  const tokens = useQuery({
    queryKey: ["tokens"],
    queryFn: () => readAll((query) => api.GET("/api/tokens", { params: { query } })),
  });
  const make = useAction((name: string) => read(api.POST("/api/tokens", { body: { name } })), {
    showsError: true,
    // The list must not come first, or its configuration would be shown without the token.
    waitForScreen: false,
    done: () => setName(""),
  });
  const isLive = tokens.data?.some((each) => each.token_id === make.data?.token_id);
  const token = isLive ? make.data?.token : null;
  const { where, text } = CLIENTS[client];
  return (
    <section className="stack">
      <div>
        <h2>Coding agents</h2>
        <p className="muted">
          With an access token, a coding agent can ask why, read your projects’ shared work, and
          leave proposals and questions. It cannot read chats, decide, approve or publish.
        </p>
      </div>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          make.mutate(name);
        }}
      >
        <input
          className="grow"
          required
          aria-label="Name of a new token"
          placeholder="Cursor on my laptop"
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <Button type="submit" busy={make.isPending}>
          Make a token
        </Button>
      </form>
      <Failure error={make.error ?? tokens.error} />
      {token && (
        <Notice tone="success" role="status" title="Copy this token now. It is not shown again.">
          <Copyable label="the token" text={token} />
        </Notice>
      )}
      {!!tokens.data?.length && (
        <>
          <div className="list">
            {tokens.data.map((each) => (
              <Token key={each.token_id} {...each} />
            ))}
          </div>
          <div className="row">
            <Segments label="Coding agent" options={CHOICES} value={client} onChange={setClient} />
          </div>
          <p className="muted">{where}</p>
          <Copyable
            label="the configuration"
            text={text(`${location.origin}/mcp`, token ?? "YOUR_TOKEN")}
          />
        </>
      )}
    </section>
  );
}

function Copyable({ label, text }: { label: string; text: string }) {
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => toast(`Copied ${label}.`),
      () => toast("It could not be copied. Select it, and copy it by hand.", "danger"),
    );
  return (
    <div className="row">
      <pre className="grow">{text}</pre>
      <IconButton icon={Copy} label={`Copy ${label}`} onClick={copy} />
    </div>
  );
}

function Token({ token_id, name, ending, expires_at, used_at }: Schemas["AccessToken"]) {
  const [revoking, setRevoking] = useState(false);
  const facts = [
    `Ends in ${ending}`,
    used_at ? `last used ${dayOf(used_at)}` : "never used",
    expires_at && `good until ${dayOf(expires_at)}`,
  ];
  return (
    <div className="list-row">
      <span className="grow typed">
        {name}
        <small>{facts.filter(Boolean).join(" · ")}</small>
      </span>
      <Button small kind="quiet" aria-label={`Revoke ${name}`} onClick={() => setRevoking(true)}>
        Revoke
      </Button>
      {revoking && (
        <Confirm
          title={`Revoke “${name}”?`}
          submit="Revoke"
          danger
          perform={() =>
            read(api.DELETE("/api/tokens/{token_id}", { params: { path: { token_id } } }))
          }
          onClose={() => setRevoking(false)}
        >
          <p>Whatever uses it stops working at once.</p>
        </Confirm>
      )}
    </div>
  );
}
