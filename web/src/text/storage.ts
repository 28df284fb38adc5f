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
  return element("panel", childrenOf(child(node, "ac:rich-text-body")), { tone: TONES[name] });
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
    case "ac:link":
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
      const src = child(node, "ri:url")?.getAttribute("ri:value") ?? "";
      return element("img", [node.getAttribute("ac:alt") ?? ""], { src });
    }
    default: {
      const attrs = Object.fromEntries([...node.attributes].map((each) => [each.name, each.value]));
      return element(node.tagName, childrenOf(node), attrs);
    }
  }
}

/** Confluence's storage format. It is parsed as plain XML, in which nothing can run or load. */
export function fromStorage(body: string): Node[] {
  const xml = `<page xmlns:ac="urn:ac" xmlns:ri="urn:ri">${body}</page>`;
  const page = new DOMParser().parseFromString(xml, "application/xml");
  for (const [at, heading] of page.querySelectorAll(HEADINGS).entries()) {
    heading.setAttribute("id", `heading:${at}`);
  }
  return childrenOf(page.documentElement);
}
