type InProject = { project_id: string };

export const to = {
  project: ({ project_id }: InProject) => `/projects/${project_id}`,
  decisions: (within: InProject) => `${to.project(within)}/decisions`,
  decision: (decision: InProject & { decision_id: string }) =>
    `${to.decisions(decision)}/${decision.decision_id}`,
  questions: (within: InProject) => `${to.decisions(within)}/questions`,
  brief: (within: InProject) => `${to.project(within)}/brief`,
  documents: (within: InProject) => `${to.project(within)}/documents`,
  sources: (within: InProject) => `${to.project(within)}/sources`,
  proposals: (within: InProject) => `${to.project(within)}/proposals`,
  memory: (within: InProject) => `${to.project(within)}/memory`,
  members: (within: InProject) => `${to.project(within)}/members`,
  session: ({ session_id }: { session_id: string }) => `/sessions/${session_id}`,
  document: (
    { artifact_id }: { artifact_id: string },
    tab?: "edit" | "history" | "publish" | "tickets",
  ) => `/documents/${artifact_id}${tab ? `/${tab}` : ""}`,
};

/** A document, at the heading or story that has this title. */
export const sectionPath = (artifact: { artifact_id: string }, section: string) =>
  `${to.document(artifact)}?${new URLSearchParams({ section })}`;

type Spot = { turn_id?: string | null; version?: number | null };

/** A source as it is now, or at the turn and version that a citation pins. */
export function sourcePath(
  source: InProject & { source_id: string },
  { turn_id, version }: Spot = {},
) {
  const query = [turn_id && `turn=${turn_id}`, version && `version=${version}`].filter(Boolean);
  return `${to.sources(source)}/${source.source_id}${query.length ? `?${query.join("&")}` : ""}`;
}
