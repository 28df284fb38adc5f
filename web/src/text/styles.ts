const CDATA_OR_TAG = /<!\[CDATA\[.*?\]\]>|<[\w:](?:[^<>"']|"[^"]*"|'[^']*')*>/gs;
const VALUE_OR_STYLE = /"[^"]*"|'[^']*'|(?<=\s)style(?=\s*=)/g;

/** XML with `data-style` for `style`, which breaks the content security policy even when parsed. */
export const withoutStyles = (xml: string) =>
  xml.replace(CDATA_OR_TAG, (tag) =>
    tag.startsWith("<!")
      ? tag
      : tag.replace(VALUE_OR_STYLE, (found) => (found === "style" ? "data-style" : found)),
  );

/** The class for a paragraph or a cell that is aligned, whichever format it came from. */
export const alignmentOf = (attrs: Record<string, string>) =>
  /text-align: ?(left|center|right)/.exec(attrs.style ?? attrs["data-style"] ?? "")?.[1];
