import { useState } from "react";
import { api, read } from "../../api/client";
import { useAction } from "../../api/useAction";
import { Dialog } from "../../ui/Dialog";
import { Select, TextField } from "../../ui/fields";
import { toast } from "../../ui/toasts";
import { choiceOf, PROVIDERS, type Provider } from "./providers";
import { type Connection, SecretField, TestButton, TrialOutcome, useTrial } from "./trial";

const OPTIONS = Object.entries(PROVIDERS).map(
  ([key, { name }]) => [key as Provider, name] as const,
);
const HINTS: Partial<Record<Provider, string>> = {
  own: "Ollama, vLLM, llama.cpp, or any service that works like OpenAI’s.",
  bedrock: "It uses this computer’s AWS sign-in.",
};

export function ModelDialog({ now, onClose }: { now: Connection; onClose: () => void }) {
  const before = choiceOf(now.model, now.base_url);
  const [typed, setTyped] = useState({ ...before, key: "" });
  const { provider, name, address, key } = typed;
  const body = {
    model: `${PROVIDERS[provider].prefix}:${name}`,
    base_url: address || null,
    api_key: key || null,
  };
  const trial = useTrial("model");
  const save = useAction(() => read(api.PUT("/api/connections/model", { body })), {
    showsError: true,
    done() {
      onClose();
      toast(`${name} answers from your next message on.`);
    },
  });
  function change(next: typeof typed) {
    setTyped(next);
    trial.reset();
    save.reset();
  }
  const field = (which: "name" | "address" | "key") => ({
    value: typed[which],
    onChange: (value: string) => change({ ...typed, [which]: value.trim() }),
  });
  // A key that was typed for one provider must not go to the next.
  const choose = (chosen: Provider) =>
    change(
      chosen === before.provider
        ? { ...before, key: "" }
        : { provider: chosen, name: "", address: "", key: "" },
    );
  const sameServer = provider === before.provider && address === before.address;
  const installationsKey = sameServer && !!now.model && !now.base_url;
  return (
    <Dialog
      title="Connect a model"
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
        Your messages and your projects’ text are sent to it. Your key is stored encrypted, and
        nobody else can see it.
      </p>
      <Select
        label="Provider"
        hint={HINTS[provider]}
        options={OPTIONS}
        value={provider}
        onChange={choose}
      />
      {(provider === "own" || (provider === before.provider && before.address)) && (
        <TextField
          label="Server address"
          required={provider === "own"}
          placeholder="http://localhost:11434/v1"
          {...field("address")}
        />
      )}
      <TextField
        label="Model name"
        required
        placeholder={PROVIDERS[provider].example}
        hint="Exactly as the provider lists it. It must be able to call tools."
        {...field("name")}
      />
      {provider !== "bedrock" && (
        <SecretField
          label="API key"
          optional={provider === "own"}
          saved={installationsKey || (sameServer && now.saved.includes("api_key"))}
          {...field("key")}
        />
      )}
      <TrialOutcome trial={trial} />
    </Dialog>
  );
}
