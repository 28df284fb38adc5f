import markdownIt from "markdown-it";
import { withoutStyles } from "./styles";
import { element, type Node, textOf } from "./tree";

const TONES: Record<string, string> = {
  info: "note",
  tip: "tip",
  note: "important",
  warning: "caution",
};
const HEADINGS = "h1, h2, h3, h4, h5, h6";

const child = (parent: Element, name: string) =>
  [...parent.children].find((each) => each.tagName === name);

const childrenOf = (parent?: Element): Node[] =>
  [...(parent?.childNodes ?? [])].map((each) =>
    each instanceof Element ? convert(each) : (each.textContent ?? ""),
  );

function macro(node: Element): Node {
  const name = node.getAttribute("ac:name") ?? "";
  if (name === "anchor") return element("anchor", [], { name: node.textContent });
  if (name === "toc") return contents(node.ownerDocument);
  if (name === "code") return element("pre", childrenOf(child(node, "ac:plain-text-body")));
  const body = child(node, "ac:rich-text-body");
  const title = [...node.children].find((each) => each.getAttribute("ac:name") === "title");
  if (!body) return kept(title ? `${name}: ${title.textContent}` : `${name} macro`);
  const heading = title ? [element("p", [element("strong", childrenOf(title))])] : [];
  const tag = name in TONES || title ? "panel" : "div";
  return element(tag, [...heading, ...childrenOf(body)], { tone: TONES[name] ?? "note" });
}

const kept = (label?: string | null) => element("kept-part", [label || "Confluence content"]);

/** The page, file or person that a link or an image points to. */
function target(node: Element) {
  const resource = [...node.children].find((each) => each.tagName.startsWith("ri:"));
  if (resource?.tagName === "ri:user") return "@mention";
  return (
    resource &&
    (resource.getAttribute("ri:content-title") ?? resource.getAttribute("ri:filename") ?? "Link")
  );
}

function contents(page: Document): Node {
  const entries = [...page.querySelectorAll(HEADINGS)].map((heading) => {
    const href = `#${heading.getAttribute("id")}`;
    const link = element("a", [textOf(convert(heading))], { href });
    return element("li", [link], { level: heading.tagName });
  });
  return element("contents", entries);
}

function convert(node: Element): Node {
  switch (node.tagName) {
    case "ac:structured-macro":
      return macro(node);
    case "time":
      return kept(node.getAttribute("datetime"));
    case "ac:emoticon":
      return node.getAttribute("ac:emoji-fallback") ?? kept(node.getAttribute("ac:name"));
    case "ac:adf-extension":
      return element("div", childrenOf(child(node, "ac:adf-fallback")));
    case "ac:link":
      if (target(node)) return kept(node.textContent || target(node));
      return element("a", childrenOf(node), { href: `#${node.getAttribute("ac:anchor")}` });
    case "ac:task-list":
      return element("ul", childrenOf(node));
    case "ac:task": {
      const checked = child(node, "ac:task-status")?.textContent === "complete";
      return element("li", childrenOf(child(node, "ac:task-body")), {
        "data-checked": String(checked),
      });
    }
    case "ac:image": {
      if (!child(node, "ri:url")) return kept(`Image: ${target(node)}`);
      const src = child(node, "ri:url")?.getAttribute("ri:value") ?? "";
      return element("img", [node.getAttribute("ac:alt") ?? ""], { src });
    }
    default: {
      const attrs = Object.fromEntries([...node.attributes].map((each) => [each.name, each.value]));
      return element(node.tagName, childrenOf(node), attrs);
    }
  }
}

const ENTITY = /<!\[CDATA\[.*?\]\]>|&(?!amp;|lt;|gt;|quot;|apos;)(\w+);/gs;
const { unescapeAll, escapeHtml } = markdownIt().utils;

/** Confluence's storage format. It is parsed as plain XML, in which nothing can run or load. */
export function fromStorage(body: string): Node[] {
  const plain = body.replace(ENTITY, (all, name) => (name ? escapeHtml(unescapeAll(all)) : all));
  const xml = `<page xmlns:ac="urn:ac" xmlns:ri="urn:ri" xmlns:at="urn:at">${withoutStyles(plain)}</page>`;
  const page = new DOMParser().parseFromString(xml, "application/xml");
  for (const [at, heading] of page.querySelectorAll(HEADINGS).entries()) {
    heading.setAttribute("id", `heading:${at}`);
  }
  return childrenOf(page.documentElement);
}
