import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { api, once, read, readAll, type Schemas } from "../api/client";
import { useAction } from "../api/useAction";
import { type DocumentType, TYPES } from "../documents/labels";
import { Button, IconButton } from "../ui/Button";
import { useDraft } from "../ui/drafts";
import { Failure } from "../ui/Notice";
import { dayOf, humanised } from "../ui/words";

export function Preferences() {
  const [typed, setTyped] = useDraft("preference", "");
  const preferences = useQuery({
    queryKey: ["preferences"],
    queryFn: () => readAll((query) => api.GET("/api/preferences", { params: { query } })),
  });
  const feedback = useQuery({
    queryKey: ["feedback"],
    queryFn: () => readAll((query) => api.GET("/api/feedback", { params: { query } })),
  });
  const add = useAction(
    (value: string, key) =>
      read(api.POST("/api/preferences", { body: { value }, params: { header: once(key) } })),
    { showsError: true, draft: "preference", done: () => setTyped(null) },
  );
  return (
    <section className="stack">
      <div>
        <h2>How you like to work</h2>
        <p className="muted">
          Preferences hold in every project, and the writers are told of them.
        </p>
      </div>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          add.mutate(typed);
        }}
      >
        <input
          className="grow"
          required
          aria-label="A new preference"
          placeholder="Write acceptance criteria as Given, When, Then"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button type="submit" busy={add.isPending}>
          Add
        </Button>
      </form>
      <Failure error={add.error ?? preferences.error ?? feedback.error} />
      {!!preferences.data?.length && (
        <div className="list">
          {preferences.data.map((each) => (
            <Preference key={each.preference_id} {...each} />
          ))}
        </div>
      )}
      {!!feedback.data?.length && (
        <details>
          <summary>Feedback remembered from your reviews ({feedback.data.length})</summary>
          <div className="list">
            {feedback.data.map((each) => (
              <Feedback key={each.feedback_id} {...each} />
            ))}
          </div>
        </details>
      )}
    </section>
  );
}

const wordingOf = ({ preference, value }: Schemas["Preference"]) =>
  preference ? `${humanised(preference)}: ${value}` : value;

function Preference(held: Schemas["HeldPreference"]) {
  const { preference_id, source, created_at, replaced } = held;
  const params = { path: { preference_id } };
  const putBack = useAction((way: "undo" | "keep-both") =>
    read(api.POST(`/api/preferences/{preference_id}/${way}`, { params })),
  );
  const doing = putBack.isPending && putBack.variables;
  return (
    <Remembered
      text={wordingOf(held)}
      caption={`${source === "stated" ? "You said so" : "Learned from your work"} · ${dayOf(created_at)}`}
      forget={() => read(api.DELETE("/api/preferences/{preference_id}", { params }))}
    >
      {replaced.length > 0 && (
        <span className="row" role="status">
          <small>It replaced {replaced.map((each) => `“${wordingOf(each)}”`).join(" and ")}.</small>
          <Button small busy={doing === "undo"} onClick={() => putBack.mutate("undo")}>
            Undo
          </Button>
          <Button
            small
            kind="quiet"
            busy={doing === "keep-both"}
            onClick={() => putBack.mutate("keep-both")}
          >
            Keep both
          </Button>
        </span>
      )}
    </Remembered>
  );
}

function Feedback({ feedback_id, entity_type, rating, notes, created_at }: Schemas["Feedback"]) {
  const params = { path: { feedback_id } };
  const about = TYPES[entity_type as DocumentType]?.name ?? humanised(entity_type);
  return (
    <Remembered
      text={notes ?? `Rated ${rating}`}
      caption={`${about} · ${dayOf(created_at)}`}
      forget={() => read(api.DELETE("/api/feedback/{feedback_id}", { params }))}
    />
  );
}

type Props = {
  text: string;
  caption: string;
  forget: () => Promise<unknown>;
  children?: ReactNode;
};

function Remembered({ text, caption, forget, children }: Props) {
  const action = useAction(forget);
  return (
    <div className="list-row">
      <span className="grow typed">
        {text}
        <small>{caption}</small>
        {children}
      </span>
      <IconButton icon={Trash2} label={`Forget: ${text}`} onClick={() => action.mutate()} />
    </div>
  );
}
