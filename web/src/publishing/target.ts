import type { Schemas } from "../api/client";

export type Config = Record<string, unknown>;
export type RequiredField = Schemas["RequiredField"];

export const fieldsOf = (config: Config) => (config.fields ?? {}) as Config;

export function shown(value: unknown): string {
  if (Array.isArray(value)) return value.map(shown).join(", ");
  return typeof value === "object" && value ? JSON.stringify(value) : String(value ?? "");
}

/** The server keeps what it has for a key that is left out, and clears it for a null. */
const blanksAsNull = (config: Config): Config =>
  Object.fromEntries(
    Object.entries(config).map(([name, value]) => [name, value === "" ? null : value]),
  );

/** What was typed, as the API takes it. A pasted address gives the id or key in it. */
export function configOf(typed: Config, asked: RequiredField[]): Config {
  const config = blanksAsNull(typed);
  for (const name of ["parent_page_id", "page_id", "epic_key"]) {
    const found = /\/(?:pages|folder|browse)\/([\w-]+)/.exec(shown(config[name]));
    if (found) config[name] = found[1];
  }
  if (!config.fields) return config;
  const fields = blanksAsNull(fieldsOf(config));
  for (const { field_id, many, choices } of asked) {
    const value = fields[field_id];
    if (many && choices.length === 0 && typeof value === "string") {
      fields[field_id] = value
        .split(",")
        .map((each) => each.trim())
        .filter(Boolean);
    }
  }
  return { ...config, fields };
}
