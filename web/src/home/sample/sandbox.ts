/** The sample's page and tickets. The server sends a sample project to the sandbox alone. */
import { api, read } from "../../api/client";
import { awaited } from "../../api/jobs";
import { type Artifact, isBusy, ofArtifact } from "../../api/queries";
import { fetchSignedIn } from "../../auth/account";

const POLL_MS = 200;
const WORK: Record<string, { status: string; assignee: string }> = {
  "Set a target price": { status: "Done", assignee: "Web engineer" },
  "Allow notifications": { status: "Done", assignee: "Mobile engineer" },
  "Hear about a drop": { status: "In Progress", assignee: "Backend engineer" },
};

/** Approves and publishes a document, and then does what a team would do to its tickets. */
export async function publishInSandbox(id: string) {
  const of = ofArtifact(id);
  let artifact = await atRest(id);
  if (artifact.status === "review") {
    const { content, version, publish_target } = artifact;
    const title = publish_target === "jira" ? artifact.title : await freeTitle(artifact.title);
    if (title !== artifact.title) {
      const body = { content: content.replace(artifact.title, title), version, title };
      artifact = await read(api.PUT("/api/artifacts/{artifact_id}", { ...of, body }));
    }
    const body = { action: "approve", version: artifact.version } as const;
    artifact = await read(api.POST("/api/artifacts/{artifact_id}/review", { ...of, body }));
  }
  if (artifact.status === "approved") {
    const target_config = { [artifact.publish_target === "jira" ? "project" : "space"]: "DEMO" };
    const body = { target_config, version: artifact.version };
    await read(api.POST("/api/artifacts/{artifact_id}/publish", { ...of, body }));
    artifact = await atRest(id);
  }
  // A publish that failed says why on the document, and the rest of the story holds without it.
  if (artifact.status !== "published") return;
  for (const { title, external_id } of artifact.publications) {
    if (WORK[title]) await sandbox(`issues/${external_id}/edit`, WORK[title]);
  }
  await awaited(await read(api.POST("/api/artifacts/{artifact_id}/sync", of)));
}

async function atRest(id: string): Promise<Artifact> {
  for (;;) {
    const artifact = await read(api.GET("/api/artifacts/{artifact_id}", ofArtifact(id)));
    if (!isBusy(artifact)) return artifact;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** A title is unique in a space, which keeps the pages of erased samples and of other people's. */
async function freeTitle(wanted: string) {
  const content: { pages: Record<string, { title: string }> } = await (
    await sandbox("content")
  ).json();
  const taken = new Set(Object.values(content.pages).map((each) => each.title));
  let title = wanted;
  for (let number = 2; taken.has(title); number++) title = `${wanted} ${number}`;
  return title;
}

async function sandbox(control: string, body?: object) {
  const sent = body && { method: "POST", body: JSON.stringify(body) };
  const answer = await fetchSignedIn(new Request(`/sandbox/${control}`, sent));
  if (!answer.ok) throw new Error("The sample’s tickets could not be set up. Try again.");
  return answer;
}
