/** The sample tells the whole story through the API. Each step makes only what is missing. */
import { api, read, readAll, type Schemas } from "../../api/client";
import { awaited } from "../../api/jobs";
import {
  type Decision,
  readArtifacts,
  readDecisions,
  readQuestions,
  readSessions,
} from "../../api/queries";
import { openSession, sendMessage } from "../../api/sessions";
import { askQuestion, createDocument, type Place, recordDecision } from "../../api/work";
import { to } from "../../shell/paths";
import meeting from "./meeting.txt?raw";
import prd from "./prd.md?raw";
import { publishInSandbox } from "./sandbox";
import stories from "./stories.md?raw";

const MEETING_AGE_MS = 21 * 24 * 3600_000;
/** Words of the proposals that are confirmed. The documents cite them as D-1, D-2 and D-3. */
const CONFIRMED = ["by push alone", "once an hour", "at most three"];
const QUESTION = "Do alerts expire if the price never drops?";
const DOCUMENTS = [
  { artifact_type: "prd", title: "Price alerts PRD", publish_target: "confluence", content: prd },
  {
    artifact_type: "user_stories",
    title: "Price alerts stories",
    publish_target: "jira",
    content: stories,
  },
] as const;
const CHANGE = {
  summary: "Deliver alerts by push and by email",
  reasoning: "The mail service came early, and half of the pilot never allowed notifications.",
  decided_by: "Head of Product",
};
const CHAT = { title: "Why email?", text: "/why email" };

/** Gives the address of the changed decision. The lock keeps two tabs from doubling a step. */
export const openSample = async (key: string): Promise<string> =>
  navigator.locks.request("sample", async () => {
    const { project_id, has_sandbox } = await read(api.POST("/api/sample"));
    const place = { project_id };
    // The change is the last of the work. From then on, the project is as the PM leaves it.
    const known = await readDecisions(project_id);
    const changed = known.find((each) => each.summary === CHANGE.summary);
    if (changed) return to.decision(changed);
    if (known.some((each) => each.status !== "active" || each.version > 1))
      return to.project(place);

    const decisions = await decideInMeeting(place);
    if (!(await readQuestions(project_id)).some((each) => each.text === QUESTION)) {
      await askQuestion(place, QUESTION, `${key}-question`);
    }
    const documents = await readArtifacts(project_id);
    for (const body of DOCUMENTS) {
      const content = body.content.replace(/D-(\d)/g, (cited, n) => decisions[n - 1]?.ref ?? cited);
      const { artifact_id } =
        documents.find((each) => each.artifact_type === body.artifact_type) ??
        (await createDocument(place, { ...body, content }, `${key}-${body.artifact_type}`));
      if (has_sandbox) await publishInSandbox(artifact_id);
    }
    const supersedes = decisions[0]?.decision_id;
    const change = await recordDecision(place, { ...CHANGE, supersedes }, `${key}-change`);
    if ((await readSessions(project_id)).length === 0) {
      const chat = await openSession({ project: project_id, title: CHAT.title }, `${key}-chat`);
      await sendMessage(chat.session_id, { text: CHAT.text }, `${key}-why`);
    }
    return to.decision(change);
  });

/** Brings in the meeting and confirms three of its proposals. The others wait in the inbox. */
async function decideInMeeting({ project_id: project }: Place): Promise<Decision[]> {
  const sources = await read(api.GET("/api/sources", { params: { query: { project } } }));
  if (sources.items.length === 0) {
    const held_at = new Date(Date.now() - MEETING_AGE_MS).toISOString();
    const body = { project, name: "Scoping meeting.txt", text: meeting, held_at };
    await awaited<Schemas["Source"]>(await read(api.POST("/api/sources", { body })));
  }
  const open = await readAll((page) =>
    api.GET("/api/proposals", { params: { query: { ...page, project } } }),
  );
  const ids = chosen(open).map((each) => each.proposal_id);
  if (ids.length > 0) await read(api.POST("/api/proposals/confirm", { body: { ids } }));
  return chosen(await readDecisions(project));
}

const chosen = <T extends { summary: string }>(all: T[]) =>
  CONFIRMED.flatMap((words) => all.find((each) => each.summary.includes(words)) ?? []);
