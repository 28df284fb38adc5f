import { Plus } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../api/client";
import { type Project, useQuestions } from "../api/queries";
import { Button, IconButton } from "../ui/Button";
import { Loaded } from "../ui/Loaded";
import { useDialog } from "../ui/useDialog";
import { AnsweredQuestions } from "./AnsweredQuestions";
import { AskDialog, ResolveDialog } from "./dialogs";

export function OpenQuestions({ project }: { project: Project }) {
  const [resolving, setResolving] = useState<Schemas["Question"]>();
  const dialog = useDialog<"ask">();
  return (
    <section aria-label="Open questions">
      <h2 className="row">
        Open questions
        <IconButton icon={Plus} label="Open a question" onClick={dialog.opener("ask")} />
      </h2>
      <Loaded query={useQuestions(project.project_id)}>
        {(questions) =>
          questions.length === 0 ? (
            <p className="muted">Nothing is open.</p>
          ) : (
            <div className="list">
              {questions.map((each) => (
                <div key={each.ref} className="list-row">
                  <span className="ref">{each.ref}</span>
                  <span className="grow typed">{each.text}</span>
                  <Button
                    small
                    kind="quiet"
                    aria-label={`Resolve ${each.ref}`}
                    onClick={() => setResolving(each)}
                  >
                    Resolve
                  </Button>
                </div>
              ))}
            </div>
          )
        }
      </Loaded>
      <AnsweredQuestions project={project} />
      {dialog.open && <AskDialog place={project} onClose={dialog.close} />}
      {resolving && (
        <ResolveDialog
          place={project}
          question={resolving}
          onClose={() => setResolving(undefined)}
        />
      )}
    </section>
  );
}
