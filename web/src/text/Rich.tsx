import { Square, SquareCheck } from "lucide-react";
import { createElement, Fragment, type ReactNode } from "react";
import { Link } from "wouter";
import { Outside } from "../ui/Outside";
import { NAMED, NamedLink } from "../why/NamedLink";
import { Cited } from "./Cited";
import { Jump } from "./Jump";
import { splitAtMarks } from "./marks";
import { alignmentOf } from "./styles";
import { directionOf, type Element, type Node, textOf } from "./tree";

const PLAIN = /^(p|div|section|blockquote|ul|thead|tbody|tr|th|td|strong|em|del|s|u|sub|sup)$/;

/** Gives the element for a part of the text that carries a line number. */
export type AtLine = (line: number, source: Element, children: ReactNode[]) => ReactNode;

function Words({ text }: { text: string }) {
  return splitAtMarks(text).map((part, at) => {
    const Tag = at % 2 ? "mark" : Fragment;
    return (
      <Tag key={at}>
        <Cited text={part} />
      </Tag>
    );
  });
}

function render(node: Node, atLine?: AtLine, inLink = false): ReactNode {
  if (typeof node === "string") return inLink ? node : <Words text={node} />;
  const { tag, attrs } = node;
  const children = node.children.map((each) => render(each, atLine, inLink || tag === "a"));
  const wrap = (name: Parameters<typeof createElement>[0], props: object | null = null) =>
    createElement(name, props, ...children);
  const dir = directionOf(node);

  if (atLine && attrs["data-line"]) return atLine(Number(attrs["data-line"]), node, children);
  if (PLAIN.test(tag)) {
    return wrap(tag, { className: alignmentOf(attrs), dir });
  }
  // The screen's own title is the only h1.
  if (/^h[1-6]$/.test(tag)) {
    const name = `h${Math.min(Number(tag[1]) + 1, 6)}`;
    return wrap(name, { className: tag, "data-anchor": attrs.id, tabIndex: -1 });
  }
  switch (tag) {
    case "br":
    case "hr":
      return createElement(tag);
    case "anchor":
      return <span data-anchor={attrs.name} tabIndex={-1} />;
    case "contents":
      return wrap("ul", { className: "contents" });
    case "panel":
      return wrap("div", { className: `callout ${attrs.tone}`, role: "note" });
    case "a":
      if (attrs.href?.startsWith("#")) {
        return <Jump anchor={attrs.href.slice(1)}>{wrap(Fragment)}</Jump>;
      }
      if (attrs.href?.startsWith(NAMED)) {
        return <NamedLink href={attrs.href}>{wrap(Fragment)}</NamedLink>;
      }
      return (
        <Outside href={attrs.href} bare>
          {wrap(Fragment)}
        </Outside>
      );
    case "source":
      return attrs.href ? (
        <Link href={attrs.href} className="citation source" title={attrs.name}>
          {textOf(node)}
        </Link>
      ) : (
        <span className="citation past" title="What this cites has been forgotten">
          {textOf(node)}
        </span>
      );
    case "img":
      return /^https:/i.test(attrs.src ?? "") ? (
        <img src={attrs.src} alt={textOf(node)} loading="lazy" referrerPolicy="no-referrer" />
      ) : (
        <Outside href={attrs.src}>{textOf(node)}</Outside>
      );
    case "kept-part":
      return (
        <span className="kept" title="Published exactly as it is on the site">
          {textOf(node)}
        </span>
      );
    case "code":
      return <code>{textOf(node)}</code>;
    case "pre":
      return <pre>{textOf(node)}</pre>;
    case "ol":
      return wrap("ol", { start: Number(attrs.start ?? 1), dir });
    case "table":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <div className="table" tabIndex={0}>
          {wrap("table", { dir })}
        </div>
      );
    case "li": {
      if (!attrs["data-checked"]) return wrap("li", { "data-level": attrs.level });
      const done = attrs["data-checked"] === "true";
      const Box = done ? SquareCheck : Square;
      return (
        <li className="task">
          <Box role="img" aria-label={done ? "Done" : "To do"} />
          {wrap(Fragment)}
        </li>
      );
    }
    default:
      return wrap(Fragment);
  }
}

type Props = { nodes: Node[]; atLine?: AtLine };

export function Rich({ nodes, atLine }: Props) {
  const children = nodes.map((each) => render(each, atLine));
  return createElement("div", { className: "prose" }, ...children);
}
