import { useQuery } from "@tanstack/react-query";
import { api, read } from "../api/client";
import type { Project } from "../api/queries";
import { useAction } from "../api/useAction";
import { Check } from "../ui/fields";

const PATH = "/api/projects/{project_id}/review-rules";

export function ApprovalRule({ project: { project_id, role } }: { project: Project }) {
  const params = { path: { project_id } };
  const rules = useQuery({
    queryKey: ["review rules", project_id],
    queryFn: () => read(api.GET(PATH, { params })),
  }).data;
  const save = useAction(
    (approval_by_other: boolean) => read(api.PUT(PATH, { params, body: { approval_by_other } })),
    { subject: `rules.${project_id}` },
  );
  return (
    <section aria-label="Approval">
      <h2>Approval</h2>
      <Check
        label="Require approval from someone other than the author"
        hint="An author is whoever drafted or changed a document since it was last approved. Earlier approvals stand. Only an owner can change this, and all members see when one does."
        disabled={!rules || role !== "owner"}
        value={save.isPending ? save.variables : !!rules?.approval_by_other}
        onChange={save.mutate}
      />
    </section>
  );
}
