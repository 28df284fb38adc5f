/** What to paste into each editor. A project's file is often committed, so none holds the token. */

type Client = { name: string; where: string; text: (url: string, token: string) => string };

const json = (value: object) => JSON.stringify(value, null, 2);
const server = (url: string, token: string) => ({
  url,
  headers: { Authorization: `Bearer ${token}` },
});
const variable = (name: string) => `\${${name}}`;

export const CLIENTS = {
  claude: {
    name: "Claude Code",
    where: "Run this in a terminal.",
    text: (url, token) =>
      `claude mcp add --transport http whyledger ${url} --header "Authorization: Bearer ${token}"`,
  },
  cursor: {
    name: "Cursor",
    where: "Put this in .cursor/mcp.json, and the token in the variable WHYLEDGER_TOKEN.",
    text: (url) =>
      json({ mcpServers: { whyledger: server(url, variable("env:WHYLEDGER_TOKEN")) } }),
  },
  code: {
    name: "VS Code",
    where: "Put this in .vscode/mcp.json. VS Code asks for the token once.",
    text: (url) =>
      json({
        inputs: [
          { type: "promptString", id: "whyledger", description: "WhyLedger token", password: true },
        ],
        servers: { whyledger: { type: "http", ...server(url, variable("input:whyledger")) } },
      }),
  },
} satisfies Record<string, Client>;
