import "./documents.css";
import { Unplug } from "lucide-react";
import { type FC, lazy, Suspense } from "react";
import { Link } from "wouter";
import type { Artifact, Project } from "../api/queries";
import { useCan } from "../api/role";
import { PublishPanel } from "../publishing/PublishPanel";
import { RemoteNotices } from "../remote/RemoteNotices";
import { hasTickets, Tickets } from "../remote/Tickets";
import { useSync } from "../remote/useSync";
import { to } from "../shell/paths";
import { Column, Screen } from "../shell/Screen";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Loading } from "../ui/Loaded";
import { useComments } from "./comments";
import { DocumentMenu } from "./DocumentMenu";
import { DocumentNotices } from "./DocumentNotices";
import { History } from "./History";
import { DocumentStatus } from "./labels";
import { Reader } from "./Reader";
import { useSeenVersion } from "./seen";
import { WithToDo } from "./todo/WithToDo";
import { Verdicts } from "./Verdicts";

// The editor is as large as all the rest, which is loaded at once so that it opens in an outage.
const Editor = lazy<typeof NoEditor>(() =>
  import("./editing/Editor").catch(() => ({ default: NoEditor })),
);

const NoEditor: FC<{ artifact: Artifact }> = () => (
  <Empty
    icon={Unplug}
    title="The editor could not be loaded"
    actions={<Button onClick={() => location.reload()}>Reload</Button>}
  >
    Reload once WhyLedger can be reached. Any unsaved changes are kept.
  </Empty>
);

const TABS = [
  [undefined, "Document"],
  ["history", "History"],
  ["publish", "Publishing"],
  ["tickets", "Tickets"],
] as const;

type Props = { artifact: Artifact; project: Project; tab?: string };

export function DocumentScreen({ artifact, project, tab }: Props) {
  const comments = useComments(artifact);
  const seenVersion = useSeenVersion(artifact);
  const mayEdit = useCan("editor");
  const remote = <RemoteNotices artifact={artifact} sync={useSync(artifact)} />;
  const tabs = TABS.filter(([each]) => each !== "tickets" || hasTickets(artifact));
  return (
    <Screen
      bare
      title={artifact.title}
      parent={{ name: project.name, href: to.documents(project) }}
      badges={<DocumentStatus artifact={artifact} />}
      actions={<DocumentMenu artifact={artifact} />}
    >
      <Suspense fallback={<Loading />}>
        {tab === "edit" && mayEdit ? (
          <Editor artifact={artifact} />
        ) : (
          <>
            <div className="toolbar">
              <nav className="tabs" aria-label="Views of the document">
                {tabs.map(([each, name]) => (
                  <Link
                    key={name}
                    href={to.document(artifact, each)}
                    aria-current={each === tab ? "page" : undefined}
                  >
                    {name}
                  </Link>
                ))}
              </nav>
              <Verdicts {...{ artifact, comments, seenVersion }} publishing={tab === "publish"} />
            </div>
            {tab === "history" || tab === "publish" || tab === "tickets" ? (
              <Column key={tab}>
                {tab === "history" ? (
                  <History artifact={artifact} />
                ) : (
                  <div className="stack">
                    {remote}
                    {tab === "publish" ? (
                      <PublishPanel artifact={artifact} />
                    ) : (
                      <Tickets artifact={artifact} />
                    )}
                  </div>
                )}
              </Column>
            ) : (
              <WithToDo artifact={artifact}>
                <div className="stack">
                  <DocumentNotices artifact={artifact} />
                  {remote}
                  <Reader artifact={artifact} comments={comments} />
                </div>
              </WithToDo>
            )}
          </>
        )}
      </Suspense>
    </Screen>
  );
}
