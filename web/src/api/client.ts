import createClient from "openapi-fetch";
import { fetchSignedIn } from "../auth/account";
import { refusedField } from "../ui/explanation";
import { signal } from "../ui/signal";
import { noteRequest } from "./changes";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

const UNREACHABLE = "WhyLedger cannot be reached. Nothing you typed is lost; try again shortly.";

export const api = createClient<paths>({ fetch: fetchSignedIn });
api.use({ onRequest: ({ request, schemaPath }) => noteRequest(request.method, schemaPath) });

export const connection = signal<"fine" | "lost" | "waking">("fine");

function messageOf(status: number, problem?: Schemas["Problem"]) {
  if (problem?.detail) return status === 422 ? refusedField(problem.detail) : problem.detail;
  if (status === 401) return "You are signed out. Sign in again.";
  return status
    ? `That did not work. Try again. Details: The server answered ${status}.`
    : UNREACHABLE;
}

export class ApiError extends Error {
  constructor(
    /** 0 when no answer came. */
    readonly status: number,
    readonly problem?: Schemas["Problem"],
  ) {
    super(messageOf(status, problem));
  }
}

/** Whether the same request may well succeed in a moment. */
export const isPassing = (error: unknown) =>
  error instanceof ApiError && [0, 429, 502, 503, 504].includes(error.status);

/** The server's problem, with the fields that it adds, if the error has this code. */
export const refusal = <Extras = unknown>(error: unknown, code: string) =>
  error instanceof ApiError && error.problem?.code === code
    ? (error.problem as Schemas["Problem"] & Extras)
    : null;

export type Answer<T> = { data?: T; error?: Schemas["Problem"]; response: Response };

/** The answer's data, or an ApiError in the server's own words. */
export async function read<T>(request: Promise<Answer<T>>): Promise<T> {
  const answer = await request.catch(() => null);
  const status = answer?.response.status ?? 0;
  connection.set(status === 0 ? "lost" : [502, 503, 504].includes(status) ? "waking" : "fine");
  if (!answer?.response.ok) throw new ApiError(status, answer?.error);
  return answer.data as T;
}

export type Paging = { cursor?: string; limit: number };
export type Page<T> = { items: T[]; next: string | null };

export async function readAll<T>(page: (paging: Paging) => Promise<Answer<Page<T>>>) {
  const items: T[] = [];
  let cursor: string | undefined;
  do {
    const answer: Page<T> = await read(page({ cursor, limit: 200 }));
    items.push(...answer.items);
    cursor = answer.next ?? undefined;
  } while (cursor);
  return items;
}

export const once = (key: string) => ({ "Idempotency-Key": key });
