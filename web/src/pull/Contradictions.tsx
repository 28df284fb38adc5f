import type { Artifact } from "../api/queries";
import { useProposals } from "../proposals/queries";
import { to } from "../shell/paths";
import { Cited } from "../text/Cited";
import { LinkButton } from "../ui/Button";
import { Notice } from "../ui/Notice";

/** The pulled edits that go against a decision, until their proposals are settled. */
export function Contradictions({ artifact }: { artifact: Artifact }) {
  return artifact.publications.length > 0 && <Pulled artifact={artifact} />;
}

function Pulled({ artifact }: { artifact: Artifact }) {
  const proposals = useProposals(artifact.project_id).data ?? [];
  return proposals
    .filter((each) => each.found_in === "pull" && each.artifact_id === artifact.artifact_id)
    .flatMap(({ proposal_id, summary, replaces }) =>
      replaces.map((decision) => (
        <Notice
          key={proposal_id + decision.id}
          tone="warning"
          title={`A pulled edit may contradict ${decision.ref}`}
          actions={
            <LinkButton small href={to.proposals(artifact)}>
              See the proposal
            </LinkButton>
          }
        >
          <ul>
            <li>
              <Cited text={decision.ref ?? ""} /> {decision.summary}
            </li>
            <li>The edit: “{summary}”</li>
          </ul>
        </Notice>
      )),
    );
}
