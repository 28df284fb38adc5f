/** An error as a PM reads it. The server puts what is for an operator after "Details:". */

const SETTING = /\b(WHYLEDGER|OPENAI|ANTHROPIC|AWS)_[A-Z_]+|`whyledger \w+`/;
/** What the form for publishing calls the fields that a message may name. */
const TARGET: Record<string, string> = {
  epic_key: "the epic",
  issue_type: "the issue type",
  page_id: "the page",
  parent_page_id: "the parent page",
};
const TARGET_FIELD = new RegExp(
  `(?<=\\b(?:[Cc]heck|[Ss]et) )(${Object.keys(TARGET).join("|")})\\b`,
  "g",
);
const FIELD = /(^|; )(?:[a-z_]+\.\d+\.)*([a-z_]+)(?:\.\d+)?: /g;

export function explanationOf(message: string): { plain: string; details?: string } {
  const [said = "", ...rest] = message.split(" Details: ");
  const sentences = said.replace(TARGET_FIELD, (name) => TARGET[name] ?? name).split(/(?<=[.!?]) /);
  const forAdmin = sentences.filter((each) => SETTING.test(each));
  const plain = sentences.filter((each) => !forAdmin.includes(each));
  if (forAdmin.length > 0) plain.push("Your admin needs to check how WhyLedger is set up.");
  return { plain: plain.join(" "), details: [...forAdmin, ...rest].join(" ") || undefined };
}

/** A refused field, without its path or the validator's terms. */
export const refusedField = (detail: string) =>
  detail
    .replace(FIELD, (_, before: string, name: string) => {
      const words = name.replace(/_ids?$/, "").replaceAll("_", " ");
      return `${before}${words.charAt(0).toUpperCase()}${words.slice(1)}: `;
    })
    .replace(
      /(?:String|Value) should have at most (\d+) (?:characters|items after validation, not \d+)/g,
      (_, most: string) =>
        `this is too long. Keep it to ${Number(most).toLocaleString("en")} characters`,
    )
    .replaceAll(/Field required|String should have at least 1 character/g, "this is needed");
