/** Waiting for work that the server does in the background. */
import { ApiError, api, isPassing, read } from "./client";

const POLL_MS = 700;
// About a minute, which is longer than a paused database takes to wake.
const REPEATS = 15;

const pause = (ms: number) => new Promise((go) => setTimeout(go, ms));

export async function patiently<T>(call: () => Promise<T>): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await call();
    } catch (error) {
      if (failures >= REPEATS || !isPassing(error)) throw error;
      await pause(Math.min(500 * 2 ** failures, 5000));
    }
  }
}

/** A request's answer; or, if it answered with a job, that job's result. */
export async function awaited<T extends object>(
  answer: T | { job_id: string },
  report?: (progress: number) => void,
): Promise<T> {
  if (!("job_id" in answer)) return answer;
  const params = { path: { job_id: answer.job_id } };
  for (;;) {
    const job = await patiently(() => read(api.GET("/api/jobs/{job_id}", { params })));
    if (job.result) return job.result as T;
    if (job.error) throw new ApiError(job.error.status, job.error);
    report?.(job.progress);
    await pause(POLL_MS);
  }
}
