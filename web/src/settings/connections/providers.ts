export const PROVIDERS = {
  anthropic: {
    name: "Anthropic",
    prefix: "anthropic",
    server: "https://api.anthropic.com",
    example: "claude-sonnet-4-6",
  },
  openai: { name: "OpenAI", prefix: "openai", server: "https://api.openai.com/v1", example: "" },
  own: { name: "Your own server", prefix: "openai", server: "", example: "" },
  bedrock: {
    name: "Amazon Bedrock",
    prefix: "bedrock",
    server: "",
    example: "global.anthropic.claude-sonnet-4-6",
  },
};
export type Provider = keyof typeof PROVIDERS;

/** A saved `provider:name` and its server, as the form shows them. */
export function choiceOf(model?: string | null, server?: string | null) {
  const [, prefix = "anthropic", name = ""] = /^(\w+):(.*)$/.exec(model ?? "") ?? [];
  const address = server === PROVIDERS[prefix as Provider].server ? "" : (server ?? "");
  const provider = (prefix === "openai" && address ? "own" : prefix) as Provider;
  return { provider, name, address };
}
