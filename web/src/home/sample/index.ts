import { api, read } from "../../api/client";
import { readArtifacts, readDecisions, readQuestions, readSessions } from "../../api/queries";
import { openSession, sendMessage } from "../../api/sessions";
import { askQuestion, createDocument, recordDecision } from "../../api/work";
import { to } from "../../shell/paths";
import prd from "./prd.md?raw";
import stories from "./stories.md?raw";

const PROJECT = "Price alerts (sample)";
const SESSION = "Scope the first release";
const GOAL = "Agree the first release of price alerts, and hand it to engineering";
const QUESTION = "Do alerts expire if the price never drops?";
/** The documents cite these as D-1, D-2 and D-3. */
const DECISIONS = [
  {
    summary: "Send alerts by push only, with no email in the first release",
    reasoning: "the mail service is not ready until the autumn",
  },
  { summary: "Check prices once an hour", reasoning: "suppliers update their feeds no faster" },
  {
    kind: "constraint",
    summary: "At most three alerts per shopper per day",
    reasoning: "more made testers turn notifications off",
  },
] as const;
const DOCUMENTS = [
  { artifact_type: "prd", title: "Price alerts PRD", publish_target: "confluence", content: prd },
  {
    artifact_type: "user_stories",
    title: "Price alerts stories",
    publish_target: "jira",
    content: stories,
  },
] as const;

async function sessionWithGoal(key: string) {
  const session = await openSession({ project: PROJECT, title: SESSION }, key);
  const { session_id } = session;
  const { turn_id } = await sendMessage(session_id, { text: `/goal ${GOAL}` }, `${key}-goal`);
  const params = { path: { session_id, turn_id } };
  for (;;) {
    const turn = await read(api.GET("/api/sessions/{session_id}/turns/{turn_id}", { params }));
    if (turn.status === "done") return session;
    if (turn.status === "failed") throw new Error(`The sample could not be made: ${turn.error}`);
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
}

/** Makes whatever the sample project lacks, through the API, and gives the address to open. */
export async function openSample(key: string): Promise<string> {
  const [sessions, decisions, questions, documents] = await Promise.all([
    readSessions(PROJECT),
    readDecisions(PROJECT),
    readQuestions(PROJECT),
    readArtifacts(PROJECT),
  ]);
  const chat = sessions.findLast((each) => each.title === SESSION && each.status === "active");
  const missing = DOCUMENTS.filter(
    ({ artifact_type }) => !documents.some((each) => each.artifact_type === artifact_type),
  );
  // The documents are made last, so a project that has them is whole.
  if (documents[0] && missing.length === 0)
    return chat ? to.session(chat) : to.project(documents[0]);

  const session = chat ?? (await sessionWithGoal(key));
  const refs: string[] = [];
  for (const [at, body] of DECISIONS.entries()) {
    const known = decisions.find((each) => each.summary === body.summary);
    refs.push((known ?? (await recordDecision(session, body, `${key}-${at}`))).ref);
  }
  if (!questions.some((each) => each.text === QUESTION)) {
    await askQuestion(session, QUESTION, `${key}-question`);
  }
  for (const body of missing) {
    // References are never used twice, so after an erasure the decisions have other numbers.
    const content = body.content.replace(/D-(\d)/g, (cited, n) => refs[n - 1] ?? cited);
    await createDocument(session, { ...body, content }, `${key}-${body.artifact_type}`);
  }
  return to.session(session);
}
