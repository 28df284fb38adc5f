import { Quote } from "lucide-react";
import type { Schemas } from "../api/client";
import { sourceName } from "../text/sources";
import { Notice } from "../ui/Notice";
import { count } from "../ui/words";

type Quoted = Schemas["SentQuotation"];

const Lines = ({ quotations }: { quotations: Quoted[] }) => (
  <ul className="sent-quotations">
    {quotations.map((each) => (
      <li key={each.line + each.text}>
        {each.text} <small>{sourceName(each)}</small>
      </li>
    ))}
  </ul>
);

/** People spoke in a meeting to those present, so the PM sees their words before others do. */
export function Quotations({ quotations }: { quotations: Quoted[] }) {
  const spoken = quotations.filter((each) => each.kind === "meeting" || each.kind === "notes");
  const written = quotations.filter((each) => !spoken.includes(each));
  if (quotations.length === 0) return null;
  const title = spoken.length
    ? `Publishing sends ${count(spoken.length, "quotation")} from meetings and notes`
    : "Publishing sends words from your sources";
  return (
    <Notice icon={Quote} title={title}>
      {spoken.length > 0 && <Lines quotations={spoken} />}
      {written.length > 0 && (
        <details>
          <summary>Show {count(written.length, "quotation")} from documents</summary>
          <Lines quotations={written} />
        </details>
      )}
    </Notice>
  );
}
