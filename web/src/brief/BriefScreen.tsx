import { BookOpen, PenLine, Quote } from "lucide-react";
import { lazy, Suspense } from "react";
import { api, read, type Schemas } from "../api/client";
import type { Project } from "../api/queries";
import { useCan } from "../api/role";
import { useAction } from "../api/useAction";
import type { Text } from "../documents/editing/unsaved";
import { useOther } from "../reviews/people";
import { sourcePath, to } from "../shell/paths";
import { Screen } from "../shell/Screen";
import { useSources } from "../sources/queries";
import { fromMarkdown } from "../text/markdown";
import { Rich } from "../text/Rich";
import { sourceName, withSources } from "../text/sources";
import { Button } from "../ui/Button";
import { useDraft } from "../ui/drafts";
import { Empty } from "../ui/Empty";
import { Loaded, Loading } from "../ui/Loaded";
import { When } from "../ui/words";
import { EarlierBriefs } from "./EarlierBriefs";
import { useBrief } from "./queries";

const BriefEditor = lazy(() => import("./BriefEditor"));
const BLANK = "## Problem\n\n\n\n## Users\n\n\n\n## Goals\n\n\n\n## Terms\n\n";

export default function BriefScreen({ project }: { project: Project }) {
  const { project_id } = project;
  const path = { params: { path: { project_id } } };
  const brief = useBrief(project);
  const hasSources = !!useSources(project_id).data?.length;
  const [unsaved, setUnsaved] = useDraft<Text | null>(`brief.${project_id}`, null);
  const { content = "", version = 0 } = brief.data ?? {};
  const draft = useAction(() => read(api.GET("/api/projects/{project_id}/brief/draft", path)), {
    done: (drafted) => setUnsaved({ content: joined(content, drafted.content), version }),
  });
  const mayEdit = useCan("editor");
  const actions = mayEdit && brief.data && !unsaved && (
    <>
      {hasSources && (
        <Button icon={Quote} busy={draft.isPending} onClick={() => draft.mutate()}>
          {content ? "Add from sources" : "Draft from sources"}
        </Button>
      )}
      <Button
        kind="primary"
        icon={PenLine}
        onClick={() => setUnsaved({ content: content || BLANK, version })}
      >
        {content ? "Edit" : "Write it"}
      </Button>
    </>
  );
  return (
    <Screen
      bare={!!unsaved && !!brief.data}
      title="Brief"
      parent={{ name: project.name, href: to.project(project) }}
      actions={content && actions}
    >
      <Loaded query={brief}>
        {(saved) =>
          unsaved ? (
            <Suspense fallback={<Loading />}>
              <BriefEditor {...{ project, saved }} mine={unsaved} onChange={setUnsaved} />
            </Suspense>
          ) : saved.content ? (
            <Saved project={project} brief={saved} />
          ) : (
            <Empty icon={BookOpen} title="Say once what this project is about" actions={actions}>
              The problem, the users, the goals and the words you use. Every draft starts from it,
              and so does the chat.
            </Empty>
          )
        }
      </Loaded>
    </Screen>
  );
}

function Saved({ project, brief }: { project: Project; brief: Schemas["Brief"] }) {
  const sources = useSources(project.project_id).data ?? [];
  const by = useOther()(brief.updated_by, brief.updated_by_name);
  const nodes = withSources(fromMarkdown(brief.content), (ref) => {
    const source = sources.find((each) => each.ref === ref);
    return source && { href: sourcePath(source), name: sourceName(source) };
  });
  return (
    <article aria-label="The brief" className="stack">
      <p className="muted">
        Every draft starts from this · Version {brief.version}
        {by && ` · ${by}`}
        {brief.updated_at && (
          <>
            {" · "}
            <When at={brief.updated_at} />
          </>
        )}
      </p>
      <Rich nodes={nodes} />
      {brief.version > 1 && <EarlierBriefs project={project} brief={brief} />}
    </article>
  );
}

/** The PM's text, with each quotation that it lacks under the heading that the draft gives it. */
function joined(own: string, drafted: string): string {
  if (!own.trim()) return drafted;
  const sections = own.trimEnd().split(/\n+(?=#{1,2} )/);
  for (const section of drafted.split(/\n+(?=## )/)) {
    const [heading = "", ...lines] = section.trim().split("\n\n");
    const fresh = lines.filter((line) => line.startsWith(">") && !own.includes(line));
    const at = sections.findIndex((each) => each.toLowerCase().startsWith(heading.toLowerCase()));
    if (at >= 0) sections[at] = [sections[at], ...fresh].join("\n\n");
    else if (fresh.length > 0) sections.push([heading, ...fresh].join("\n\n"));
  }
  return `${sections.join("\n\n")}\n`;
}
