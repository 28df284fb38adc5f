import { useState } from "react";
import { useLocation } from "wouter";
import { api, read } from "../api/client";
import { useAction } from "../api/useAction";
import { forgetChats } from "../chat/useEvents";
import { tryErasing, type Work } from "../erasing/work";
import { to } from "../shell/paths";
import { Dialog } from "../ui/Dialog";
import { TextField } from "../ui/fields";
import { Notice } from "../ui/Notice";
import { count } from "../ui/words";
import { dismiss } from "./imports";
import { ofSource, type Source } from "./queries";

type Props = { source: Source; onClose: () => void };

export function CorrectDialog({ source, onClose }: Props) {
  const [title, setTitle] = useState(source.title);
  const [day, setDay] = useState(source.held_on ?? "");
  const [names, setNames] = useState(new Map(Object.entries(source.speaker_labels)));

  // Only what was changed is sent: a day would take the place of a known hour.
  function save() {
    const labels = [...names].map(([label, name]) => [label, name.trim() || label]);
    const body = {
      ...(title !== source.title && { title }),
      ...(day !== (source.held_on ?? "") && { held_at: day || null }),
      speakers: {},
      speaker_labels: Object.fromEntries(labels),
    };
    return read(api.PUT("/api/sources/{source_id}", { ...ofSource(source.source_id), body }));
  }

  const action = useAction(save, { showsError: true, done: onClose });
  return (
    <Dialog
      title="Edit details"
      submit="Save"
      onSubmit={() => action.mutate()}
      {...{ action, onClose }}
    >
      <TextField label="Title" required value={title} onChange={setTitle} />
      <TextField label="Date" optional type="date" value={day} onChange={setDay} />
      {names.size > 0 && (
        <fieldset className="stack speakers">
          <legend className="strong">Speakers</legend>
          <small>Give two the same name to merge them. Clear a name to have the file’s back.</small>
          <div className="pair">
            {[...names].map(([label, name]) => (
              <TextField
                key={label}
                label={label}
                placeholder={label}
                list="speakers"
                value={name}
                onChange={(typed) => setNames(new Map(names).set(label, typed))}
              />
            ))}
          </div>
          <datalist id="speakers">
            {source.speakers.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
        </fieldset>
      )}
    </Dialog>
  );
}

export function ForgetDialog({ source, onClose }: Props) {
  const [, navigate] = useLocation();
  const [citing, setCiting] = useState<Work["artifacts"]>();
  const path = { source_id: source.source_id };
  const erase = (confirm: boolean) =>
    read(api.DELETE("/api/sources/{source_id}", { params: { path, query: { confirm } } }));

  /** It goes only once the PM has seen every document that cites it. */
  async function forget() {
    const now = (await tryErasing(erase))?.artifacts;
    if (now && JSON.stringify(now) !== JSON.stringify(citing)) return setCiting(now);
    if (now) await erase(true);
    dismiss(({ result }) => result?.source_id === source.source_id);
    forgetChats();
    navigate(to.sources(source), { replace: true });
  }

  const action = useAction(forget, { showsError: true });
  return (
    <Dialog
      title={`Forget ${source.title}?`}
      submit={citing ? "Forget it anyway" : "Forget for good"}
      danger
      onSubmit={() => action.mutate()}
      {...{ action, onClose }}
    >
      <p>
        Its text, in every version, and all that was learned from it are deleted. Decisions that you
        confirmed stay, without the quotation. This cannot be taken back.
      </p>
      {citing && (
        <Notice
          tone="warning"
          role="alert"
          title={`It is cited in ${count(citing.length, "document")}`}
        >
          <ul>
            {citing.map((each) => (
              <li key={each.artifact_id}>{each.title}</li>
            ))}
          </ul>
          <p>They keep their words, quotations included, and are flagged for you to look at.</p>
        </Notice>
      )}
    </Dialog>
  );
}
