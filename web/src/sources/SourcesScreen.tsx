import {
  ClipboardPaste,
  FilePlus2,
  FolderUp,
  Inbox,
  Library,
  Link2,
  SearchX,
  Upload,
} from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Project } from "../api/queries";
import { useCan } from "../api/role";
import { NewDocumentDialog } from "../documents/NewDocumentDialog";
import { Passages, usePassages } from "../memory/Passages";
import { useProposalCount } from "../proposals/queries";
import { AdoptDialog } from "../pull/AdoptDialog";
import { sourcePath, to } from "../shell/paths";
import { Screen } from "../shell/Screen";
import { Badge } from "../ui/Badge";
import { Button, LinkButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { SearchBox } from "../ui/fields";
import { Loaded } from "../ui/Loaded";
import { matches } from "../ui/matching";
import { Notice } from "../ui/Notice";
import { Paged } from "../ui/Paged";
import { toast } from "../ui/toasts";
import { useDialog } from "../ui/useDialog";
import { useSettled } from "../ui/useSettled";
import { count } from "../ui/words";
import { ImportList, useImports } from "./ImportList";
import { importFiles, isWaiting, type Picked } from "./imports";
import { factsOf, KindIcon } from "./labels";
import { PasteDialog } from "./PasteDialog";
import { useDrop, usePicker } from "./picking";
import { type Source, useSources } from "./queries";
import "./sources.css";

export default function SourcesScreen({ project }: { project: Project }) {
  const edits = useCan("editor");
  return (
    <Screen title="Sources" parent={{ name: project.name, href: to.project(project) }}>
      <div className="stack">
        {edits && <BringIn project={project} />}
        <Loaded query={useSources(project.project_id)}>
          {(all) =>
            all.length > 0 ? (
              <SourceList {...{ project, all }} />
            ) : (
              !edits && (
                <Empty icon={Library} title="No sources yet">
                  An editor brings in meetings, notes and documents.
                </Empty>
              )
            )
          }
        </Loaded>
      </div>
    </Screen>
  );
}

function BringIn({ project }: { project: Project }) {
  const sources = useSources(project.project_id);
  const imports = useImports(project);
  const dialog = useDialog<"paste" | "draft" | "address">();
  const take = (picked: Picked[]) =>
    picked.length ? importFiles(project.project_id, picked) : toast("There are no files in that.");
  const over = useDrop(take, () => toast("That folder could not be opened.", "danger"));
  const [filesInput, chooseFiles] = usePicker("files", take);
  const [folderInput, chooseFolder] = usePicker("folder", take);
  const isFirst = sources.data?.length === 0 && imports.length === 0;
  return (
    <>
      <section className="drop" aria-label="Bring in" data-over={over} data-first={isFirst}>
        <Upload />
        <div className="grow">
          <p className="strong">Drop files or a folder here</p>
          <small>
            {isFirst
              ? "Meeting transcripts, notes, Word and PDF documents, decision records and backlogs. You confirm the decisions in them, and drafts quote them."
              : "Meetings, documents, backlogs"}
          </small>
        </div>
        <div className="row">
          <Button kind={isFirst ? "primary" : "plain"} icon={FilePlus2} onClick={chooseFiles}>
            Choose files
          </Button>
          <Button icon={FolderUp} onClick={chooseFolder}>
            Choose a folder
          </Button>
          <Button icon={ClipboardPaste} onClick={dialog.opener("paste")}>
            Paste text
          </Button>
          <Button icon={Link2} onClick={dialog.opener("address")}>
            From Confluence or Jira
          </Button>
        </div>
        {filesInput}
        {folderInput}
      </section>
      {!imports.some(isWaiting) && (
        <NextStep
          project={project}
          justImported={imports.some((each) => each.result)}
          onDraft={dialog.opener("draft")}
        />
      )}
      {imports.length > 0 && <ImportList listed={imports} />}
      {dialog.open === "paste" && <PasteDialog project={project} onClose={dialog.close} />}
      {dialog.open === "address" && (
        <AdoptDialog project={project} use="source" onClose={dialog.close} />
      )}
      {dialog.open === "draft" && <NewDocumentDialog project={project} onClose={dialog.close} />}
    </>
  );
}

type NextProps = { project: Project; justImported: boolean; onDraft: () => void };

function NextStep({ project, justImported, onDraft }: NextProps) {
  const proposed = useProposalCount(project.project_id);
  if (proposed) {
    return (
      <Notice
        icon={Inbox}
        role="status"
        title={`Found ${count(proposed, "decision")} for you to confirm`}
        actions={
          <LinkButton small kind="primary" href={to.proposals(project)}>
            Review decisions
          </LinkButton>
        }
      >
        <p>None is in the ledger until you do.</p>
      </Notice>
    );
  }
  return (
    justImported &&
    proposed === 0 && (
      <Notice
        role="status"
        title="Ready to search and to quote in drafts"
        actions={
          <Button small onClick={onDraft}>
            Draft a document
          </Button>
        }
      >
        <p>No decision is waiting for you. To record one, open a source and select its words.</p>
      </Notice>
    )
  );
}

function SourceList({ project, all }: { project: Project; all: Source[] }) {
  const [typed, setTyped] = useState("");
  const shown = all.filter((each) =>
    matches(typed, [each.ref, each.title, each.name, factsOf(each), ...each.speakers]),
  );
  const query = useSettled(typed.trim());
  const found = usePassages(project.project_id, query);
  return (
    <>
      <SearchBox
        label="Search titles, people and what was said"
        value={typed}
        onChange={setTyped}
      />
      <div className="list" hidden={shown.length === 0}>
        <Paged items={shown}>
          {(each) => (
            <Link key={each.source_id} href={sourcePath(each)} className="list-row">
              <KindIcon source={each} />
              <span className="grow">
                <span className="strong clamp">{each.title}</span>
                <small>{factsOf(each)}</small>
              </span>
              {!each.in_force && <Badge>History</Badge>}
              <span className="ref">{each.ref}</span>
            </Link>
          )}
        </Paged>
      </div>
      {query && (
        <Loaded query={found}>
          {(passages) =>
            passages.length + shown.length === 0 ? (
              <Empty icon={SearchX} title="No source matches" />
            ) : (
              <Passages passages={passages} query={query} />
            )
          }
        </Loaded>
      )}
    </>
  );
}
