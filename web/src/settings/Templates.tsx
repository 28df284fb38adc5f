import { useQuery } from "@tanstack/react-query";
import { api, read, type Schemas } from "../api/client";
import { useAction } from "../api/useAction";
import { Diff } from "../documents/Diff";
import { TYPES } from "../documents/labels";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { Disclosure } from "../ui/Disclosure";
import { useDraft } from "../ui/drafts";
import { TextArea } from "../ui/fields";
import { Loaded } from "../ui/Loaded";
import { Failure, Notice } from "../ui/Notice";
import { toast } from "../ui/toasts";
import { useDialog } from "../ui/useDialog";

export function Templates() {
  const templates = useQuery({
    queryKey: ["templates"],
    queryFn: () => read(api.GET("/api/templates")),
  });
  return (
    <section className="stack">
      <div>
        <h2>Templates</h2>
        <p className="muted">Each new draft starts from its type’s template.</p>
      </div>
      <Loaded query={templates}>
        {({ items }) => (
          <div className="list">
            {items.map((each) => (
              <Disclosure
                key={each.artifact_type}
                summary={
                  <>
                    <span className="grow strong">{TYPES[each.artifact_type].name}</span>
                    {each.custom && <Badge tone="accent">Yours</Badge>}
                  </>
                }
              >
                <TemplateForm template={each} />
              </Disclosure>
            ))}
          </div>
        )}
      </Loaded>
    </section>
  );
}

function TemplateForm({ template }: { template: Schemas["Template"] }) {
  const { artifact_type, custom, builtin, version } = template;
  const [content, keepContent] = useDraft(`template.${artifact_type}`, template.content);
  const [begunOn, setBegunOn] = useDraft(`template.${artifact_type}.version`, version);
  function setContent(text: string | null) {
    keepContent(text);
    setBegunOn(text === null ? null : begunOn);
  }
  const dialog = useDialog<"reset">();
  const params = { path: { artifact_type } };
  const save = useAction(
    () =>
      read(
        api.PUT("/api/templates/{artifact_type}", { params, body: { content, version: begunOn } }),
      ),
    {
      showsError: true,
      done() {
        setContent(null);
        toast("The template is saved.");
      },
    },
  );
  async function reset() {
    await read(
      api.DELETE("/api/templates/{artifact_type}", { params: { ...params, query: { version } } }),
    );
    setContent(null);
    save.reset();
  }
  const overtaken = begunOn !== version && content !== template.content && !save.isPending;
  const slots = [...new Set(builtin.match(/\{\{.+?\}\}/g))].join(", ");
  return (
    <>
      <TextArea
        label={`${TYPES[artifact_type].name} template`}
        className="template"
        hint={`Markdown. Slots are filled in from the project, such as ${slots}.`}
        value={content}
        onChange={setContent}
      />
      {overtaken ? (
        <Notice
          tone="warning"
          role="alert"
          title="This template was saved elsewhere while you were editing"
          actions={
            <>
              <Button
                small
                onClick={() => {
                  save.reset();
                  setBegunOn(version);
                }}
              >
                Go on with mine
              </Button>
              <Button
                small
                kind="quiet"
                onClick={() => {
                  save.reset();
                  setContent(null);
                }}
              >
                Discard mine
              </Button>
            </>
          }
        >
          <p>Your text is safe above. Saving it would change theirs like this:</p>
          <Diff before={template.content} after={content} />
        </Notice>
      ) : (
        <Failure error={save.error} />
      )}
      <div className="row">
        <Button
          kind="primary"
          disabled={content === template.content || overtaken}
          busy={save.isPending}
          onClick={() => save.mutate()}
        >
          Save template
        </Button>
        {(custom || content !== builtin) && (
          <Button kind="quiet" onClick={dialog.opener("reset")}>
            Use the built-in one
          </Button>
        )}
      </div>
      {dialog.open && (
        <Confirm
          title="Go back to the built-in template?"
          submit="Delete mine"
          danger
          perform={reset}
          onClose={dialog.close}
        >
          <p>Your own template is deleted. Documents that were drafted from it do not change.</p>
        </Confirm>
      )}
    </>
  );
}
