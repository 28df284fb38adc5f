import { api, read, type Schemas } from "../api/client";
import type { Project } from "../api/queries";
import { TextEditor } from "../documents/editing/TextEditor";
import type { Text } from "../documents/editing/unsaved";
import { useOther } from "../reviews/people";
import { Column } from "../shell/Screen";
import { useBrief } from "./queries";

type Props = {
  project: Project;
  saved: Schemas["Brief"];
  mine: Text;
  onChange: (text: Text | null) => void;
};

export default function BriefEditor({ project, saved, mine, onChange }: Props) {
  const params = { path: { project_id: project.project_id } };
  return (
    <TextEditor
      {...{ mine, saved, onChange }}
      base={useBrief(project, mine.version).data}
      savedBy={useOther()(saved.updated_by, saved.updated_by_name)}
      submit="Save"
      save={(body) => read(api.PUT("/api/projects/{project_id}/brief", { params, body }))}
      onLeave={() => onChange(null)}
      around={(fields) => <Column>{fields}</Column>}
    />
  );
}
