import { useState } from "react";
import { useLocation } from "wouter";
import { api, read } from "../../api/client";
import { type Artifact, ofArtifact, useVersion } from "../../api/queries";
import { useOther } from "../../reviews/people";
import { to } from "../../shell/paths";
import { useForm } from "../../ui/drafts";
import { ownChange } from "../seen";
import { WithToDo } from "../todo/WithToDo";
import { TextEditor } from "./TextEditor";
import { draftName, type Text } from "./unsaved";

export default function Editor({ artifact }: { artifact: Artifact }) {
  const [, navigate] = useLocation();
  const { artifact_id, title, content, version } = artifact;
  // The text that was opened, which a version that arrives meanwhile must not replace.
  const [opened] = useState<Text>({ title, content, version });
  const { values: mine, set, clear } = useForm(draftName(artifact), opened);
  const base = useVersion(artifact_id, mine.version === version ? 0 : mine.version).data;
  const save = (body: Text) =>
    read(api.PUT("/api/artifacts/{artifact_id}", { ...ofArtifact(artifact_id), body })).then(
      ownChange,
    );
  return (
    <TextEditor
      {...{ mine, save }}
      base={mine.version ? base : { title, content: "" }}
      saved={artifact}
      savedBy={useOther()(artifact.version_by, artifact.version_by_name)}
      submit="Save for review"
      onChange={set}
      onLeave={() => {
        clear();
        navigate(to.document(artifact));
      }}
      around={(fields) => (
        <WithToDo artifact={artifact} editing>
          {fields}
        </WithToDo>
      )}
    />
  );
}
