import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { useStoredDraft } from "../ui/drafts";
import { toast } from "../ui/toasts";
import { watchWrites } from "./changes";
import { isPassing, refusal } from "./client";
import { refresh } from "./refresh";

type Options<Result, Input> = {
  /** Runs once the screen shows the change. */
  done?: (result: Result, input: Input) => void;
  /** The caller shows `error` itself; otherwise it is a toast. */
  showsError?: boolean;
  /** The request carries the key, so it is safe to repeat until the server is back. */
  repeatable?: boolean;
  /** False to be ready for the next one before the screen has caught up. */
  waitForScreen?: boolean;
  /** Actions of the same subject run one after another, and `useIsMutating` finds them by it. */
  subject?: string;
  /** The draft that it sends. The key is stored beside that, so it outlasts a reload too. */
  draft?: string;
};

// About a minute, which is longer than a paused database takes to wake.
const REPEATS = 15;
const KEY_IS_SPENT = ["already_done", "idempotency_key_reused"];

/** The random part of an action's Idempotency-Key. */
function useSeed(draft?: string) {
  const held = useRef<string>(null);
  const stored = useStoredDraft<string>(`${draft}.key`);
  return {
    get() {
      held.current ??= (draft && stored.load()) || crypto.randomUUID();
      if (draft) stored.store(held.current);
      return held.current;
    },
    renew() {
      held.current = null;
      if (draft) stored.store(null);
    },
  };
}

/** Something the PM does. `key` stays the same until the same input has succeeded. */
export function useAction<Result, Input = void>(
  perform: (input: Input, key: string) => Promise<Result>,
  {
    done,
    showsError,
    repeatable,
    waitForScreen = true,
    subject,
    draft,
  }: Options<Result, Input> = {},
) {
  const seed = useSeed(draft);
  return useMutation({
    ...(subject && { scope: { id: subject }, mutationKey: [subject] }),
    onMutate: watchWrites,
    async mutationFn(input: Input) {
      // The server refuses a key that comes back with another body.
      const bytes = new TextEncoder().encode(seed.get() + JSON.stringify(input));
      const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
      return perform(input, btoa(String.fromCharCode(...hash)));
    },
    retry: (failures, error) => !!repeatable && failures < REPEATS && isPassing(error),
    retryDelay: (failures) => Math.min(500 * 2 ** failures, 5000),
    async onSuccess(result, input, written) {
      seed.renew();
      // Reads go on retrying through an outage, and must not hold back what has succeeded.
      const caughtUp = Promise.race([
        refresh(written()),
        new Promise((go) => setTimeout(go, 1500)),
      ]);
      if (waitForScreen) await caughtUp;
      done?.(result, input);
    },
    onError(error) {
      if (KEY_IS_SPENT.some((code) => refusal(error, code))) seed.renew();
      if (!showsError) toast(error.message, "danger");
      // A refusal often means that the screen is behind, in a way that nothing here can tell.
      refresh();
    },
  });
}
