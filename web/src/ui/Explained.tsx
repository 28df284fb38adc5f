import { explanationOf } from "./explanation";

export const Details = ({ text }: { text?: string }) =>
  text && (
    <details>
      <summary>Details</summary>
      <small className="typed">{text}</small>
    </details>
  );

/** A message from the server, with its internals folded away. */
export function Explained({ text }: { text?: string | null }) {
  const { plain, details } = explanationOf(text ?? "");
  return (
    <div>
      <p>{plain}</p>
      <Details text={details} />
    </div>
  );
}
