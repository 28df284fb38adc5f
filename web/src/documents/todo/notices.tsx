import type { ReactNode } from "react";
import type { Artifact } from "../../api/queries";
import { Notice } from "../../ui/Notice";
import { count } from "../../ui/words";

export const MarksNotice = ({
  artifact: { marks },
  actions,
}: {
  artifact: Artifact;
  actions?: ReactNode;
}) =>
  marks.length > 0 && (
    <Notice
      tone="warning"
      title={`It has ${count(marks.length, "marked passage")} to settle`}
      actions={actions}
    >
      <p>It cannot be published until you have rewritten or kept each one.</p>
    </Notice>
  );

export const GapsNotice = ({ artifact: { gaps } }: { artifact: Artifact }) =>
  gaps.length > 0 && (
    <Notice title={`It has ${count(gaps.length, "gap")} still to fill in`}>
      <ul>
        {gaps.map(({ line, text }, at) => (
          <li key={at}>
            <span className="muted">Line {line}:</span> {text}
          </li>
        ))}
      </ul>
      <p>Gaps do not stop a publish. They go out as they are written.</p>
    </Notice>
  );
