import { element, type Node } from "./tree";

export type Adf = {
  type?: string;
  text?: string;
  attrs?: Record<string, unknown>;
  marks?: Adf[];
  content?: Adf[];
};

const TAGS: Record<string, string> = {
  paragraph: "p",
  codeBlock: "pre",
  blockquote: "blockquote",
  rule: "hr",
  hardBreak: "br",
  bulletList: "ul",
  orderedList: "ol",
  listItem: "li",
  taskList: "ul",
  tableRow: "tr",
  tableHeader: "th",
  tableCell: "td",
  strong: "strong",
  em: "em",
  strike: "del",
  code: "code",
  link: "a",
  subsup: "sup",
  underline: "u",
  mediaSingle: "p",
  mediaGroup: "p",
  decisionList: "ul",
  decisionItem: "li",
};
const TONES: Record<string, string> = {
  info: "note",
  success: "tip",
  note: "important",
  warning: "important",
  error: "caution",
};

const kept = (label: unknown) => element("kept-part", [String(label)]);

function convert({ type = "", text = "", attrs = {}, marks = [], content = [] }: Adf): Node {
  const children = content.map(convert);
  switch (type) {
    case "text":
      return marks.reduce<Node>(
        (inner, mark) => element(TAGS[mark.type ?? ""] ?? "", [inner], mark.attrs),
        text,
      );
    case "heading":
      return element(`h${attrs.level}`, children);
    case "panel":
      return element("panel", children, { tone: TONES[String(attrs.panelType)] });
    case "table":
      return element("table", [element("tbody", children)]);
    case "taskItem":
      return element("li", children, { "data-checked": String(attrs.state === "DONE") });
    case "emoji":
      return String(attrs.text ?? attrs.shortName);
    case "mention":
    case "status":
    case "inlineCard":
    case "blockCard":
    case "embedCard":
      return kept(attrs.text ?? attrs.url ?? "@mention");
    case "date":
      return kept(new Date(Number(attrs.timestamp)).toLocaleDateString("en", { timeZone: "UTC" }));
    case "media":
    case "mediaInline":
      return kept(attrs.alt ? `Attachment: ${attrs.alt}` : "Attachment");
    case "extension":
    case "inlineExtension":
      return kept(attrs.text ?? attrs.extensionKey);
    case "expand":
    case "nestedExpand":
      return element("blockquote", [element("p", [kept(attrs.title || "Expand")]), ...children]);
    default:
      return element(TAGS[type] ?? "", children, { start: attrs.order });
  }
}

/** The Atlassian Document Format of an issue's description. */
export const fromAdf = (document: Adf): Node[] => [convert(document)];
