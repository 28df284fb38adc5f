import { useState } from "react";
import type { Schemas } from "../api/client";
import type { Project } from "../api/queries";
import { Diff } from "../documents/Diff";
import { useWho } from "../reviews/people";
import { Disclosure } from "../ui/Disclosure";
import { Select } from "../ui/fields";
import { Loaded } from "../ui/Loaded";
import { When } from "../ui/words";
import { useBrief } from "./queries";

type Props = { project: Project; brief: Schemas["Brief"] };

export const EarlierBriefs = (props: Props) => (
  <div className="list">
    <Disclosure summary={<span className="muted">History</span>}>
      <Changes {...props} />
    </Disclosure>
  </div>
);

function Changes({ project, brief }: Props) {
  const [since, setSince] = useState(String(brief.version - 1));
  const earlier = Array.from({ length: brief.version - 1 }, (_, at) => `${brief.version - 1 - at}`);
  const who = useWho();
  return (
    <>
      <Select
        label="Changes since"
        options={earlier.map((each) => [each, `Version ${each}`] as const)}
        value={since}
        onChange={setSince}
      />
      <Loaded query={useBrief(project, Number(since))}>
        {(old) => (
          <>
            <small>
              Version {old.version} was saved by {who(old.updated_by, old.updated_by_name)} ·{" "}
              {old.updated_at && <When at={old.updated_at} />}
            </small>
            <Diff before={old.content} after={brief.content} />
          </>
        )}
      </Loaded>
    </>
  );
}
