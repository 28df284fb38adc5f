import { Compass } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect } from "react";
import { Route, Switch, useLocation, useRoute } from "wouter";
import { refusal } from "../api/client";
import { type Project, useArtifact, useProjects, useSession } from "../api/queries";
import { useTeammatesChanges } from "../api/refresh";
import { CurrentRole } from "../api/role";
import { SessionScreen } from "../chat/SessionScreen";
import { DecisionsScreen } from "../decisions/DecisionsScreen";
import { DocumentScreen } from "../documents/DocumentScreen";
import { DocumentsScreen } from "../documents/DocumentsScreen";
import { HomeScreen } from "../home/HomeScreen";
import { ProjectScreen } from "../home/ProjectScreen";
import { WaitingScreen } from "../home/Waiting";
import { LeftSession } from "../members/LeftSession";
import { MemoryScreen } from "../memory/MemoryScreen";
import { SettingsScreen } from "../settings/SettingsScreen";
import { Citations } from "../text/Cited";
import { LinkButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Loaded, Loading } from "../ui/Loaded";
import { Screen, sidebarOpen } from "./Screen";
import { Sidebar } from "./Sidebar";

const BriefScreen = lazy(() => import("../brief/BriefScreen"));
const MembersScreen = lazy(() => import("../members/MembersScreen"));
const SourcesScreen = lazy(() => import("../sources/SourcesScreen"));
const SourceScreen = lazy(() => import("../sources/SourceScreen"));
const InboxScreen = lazy(() => import("../proposals/InboxScreen"));

export function Workspace() {
  const { isWatching, look } = useTeammatesChanges();
  const [path] = useLocation();
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is to run on every move
  useEffect(() => void look(), [path]);
  return isWatching ? <Screens /> : <Loading />;
}

function Screens() {
  const session = useSession(useRoute("/sessions/:id")[1]?.id);
  const artifact = useArtifact(useRoute("/documents/:id/*?")[1]?.id);
  const named = useRoute("/projects/:id/*?")[1]?.id;
  const projectId = named ?? session.data?.project_id ?? artifact.data?.project_id;
  const projects = useProjects();
  const project = projects.data?.find((each) => each.project_id === projectId);
  useNewScreen();

  const inProject = (screen: (project: Project) => ReactNode) =>
    project ? (
      <CurrentRole key={project.project_id} value={project.role}>
        <Citations project={project}>{screen(project)}</Citations>
      </CurrentRole>
    ) : (
      <Loaded query={projects}>{() => (projects.isFetching ? <Loading /> : <NotFound />)}</Loaded>
    );

  return (
    <div className="workspace">
      <button type="button" className="skip" onClick={focusScreen}>
        Skip to content
      </button>
      <Sidebar current={project} />
      <main id="screen" tabIndex={-1}>
        <Switch>
          <Route path="/" component={HomeScreen} />
          <Route path="/waiting" component={WaitingScreen} />
          <Route path="/settings" component={SettingsScreen} />
          <Route path="/projects/:id">
            {inProject((p) => (
              <ProjectScreen project={p} />
            ))}
          </Route>
          <Route path="/projects/:id/decisions/:selected?">
            {({ selected }) =>
              inProject((p) => <DecisionsScreen project={p} selected={selected} />)
            }
          </Route>
          <Route path="/projects/:id/documents">
            {inProject((p) => (
              <DocumentsScreen project={p} />
            ))}
          </Route>
          <Route path="/projects/:id/brief">
            {inProject((p) => (
              <Suspense fallback={<Loading />}>
                <BriefScreen project={p} />
              </Suspense>
            ))}
          </Route>
          <Route path="/projects/:id/sources">
            {inProject((p) => (
              <Suspense fallback={<Loading />}>
                <SourcesScreen project={p} />
              </Suspense>
            ))}
          </Route>
          <Route path="/projects/:id/sources/:source">
            {({ source }) =>
              inProject((p) => (
                <Suspense fallback={<Loading />}>
                  <SourceScreen project={p} id={source} />
                </Suspense>
              ))
            }
          </Route>
          <Route path="/projects/:id/proposals">
            {inProject((p) => (
              <Suspense fallback={<Loading />}>
                <InboxScreen project={p} />
              </Suspense>
            ))}
          </Route>
          <Route path="/projects/:id/memory">
            {inProject((p) => (
              <MemoryScreen project={p} />
            ))}
          </Route>
          <Route path="/projects/:id/members">
            {inProject((p) => (
              <Suspense fallback={<Loading />}>
                <MembersScreen project={p} />
              </Suspense>
            ))}
          </Route>
          <Route path="/sessions/:id">
            {({ id }) =>
              refusal(session.error, "not_found") ? (
                <LeftSession key={id} id={id} />
              ) : (
                <Loaded query={session}>
                  {(s) =>
                    inProject((p) => <SessionScreen key={s.session_id} session={s} project={p} />)
                  }
                </Loaded>
              )
            }
          </Route>
          <Route path="/documents/:id/:tab?">
            {({ id, tab }) => (
              <Loaded query={artifact}>
                {(a) =>
                  inProject((p) => <DocumentScreen key={id} artifact={a} project={p} tab={tab} />)
                }
              </Loaded>
            )}
          </Route>
          <Route component={NotFound} />
        </Switch>
      </main>
    </div>
  );
}

const focusScreen = () => document.getElementById("screen")?.focus();

/** After a move, the keyboard goes on in the new screen, unless it is there already. */
function useNewScreen() {
  const [path] = useLocation();
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is to run on every move
  useEffect(() => {
    sidebarOpen.set(false);
    if (!document.activeElement?.closest("main")) focusScreen();
  }, [path]);
}

function NotFound() {
  return (
    <Screen title="Not found">
      <Empty
        icon={Compass}
        title="There is nothing here"
        actions={<LinkButton href="/">Go home</LinkButton>}
      >
        It may have been erased, or be in a project of which you are not a member.
      </Empty>
    </Screen>
  );
}
