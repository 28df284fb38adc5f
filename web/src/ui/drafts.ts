import { createContext, use, useCallback, useEffect, useMemo, useState } from "react";
import { identifyTab, openTabs, thisTab } from "./tabs";
import { toast } from "./toasts";

const PREFIX = "whyledger.draft.";
const BEFORE_TAB = "\t";
/** A request may end, and clear its draft, after its screen was left and opened again. */
const changes = new EventTarget();
/** The keys of drafts whose tab has been closed. The first tab to open one takes it over. */
let leftBehind: string[] = [];

/** Whose drafts these are, so that the next user of this browser does not see them. */
export const DraftOwner = createContext("");

const storedKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
const isCopyOf = (draft: string) => (key: string) => key.split(BEFORE_TAB)[0] === draft;
const ownKey = (draft: string) => draft + BEFORE_TAB + thisTab();
const parsed = <T>(key: string) => JSON.parse(localStorage.getItem(key) ?? "null") as T | null;

async function findLeftBehind() {
  const keys = storedKeys();
  const open = await openTabs();
  leftBehind = keys.filter((key) => !open.includes(key.split(BEFORE_TAB)[1] ?? ""));
}

export async function startDrafts() {
  await identifyTab();
  await findLeftBehind();
  addEventListener("focus", findLeftBehind);
}

function load<T>(draft: string): T | null {
  const own = parsed<T>(ownKey(draft));
  if (own !== null) return own;
  const left = leftBehind.filter(isCopyOf(draft)).find((key) => key in localStorage);
  if (!left) return null;
  const value = parsed<T>(left);
  localStorage.removeItem(left);
  store(draft, value);
  return value;
}

function store(draft: string, value: unknown) {
  try {
    if (value === null) localStorage.removeItem(ownKey(draft));
    else localStorage.setItem(ownKey(draft), JSON.stringify(value));
  } catch {
    toast("This browser's storage is full, so unsaved text will not survive a reload.", "danger");
  }
}

/** One draft of the signed-in user. Each tab has its own copy. */
export function useStoredDraft<T>(name: string) {
  const id = `${PREFIX}${use(DraftOwner)}.${name}`;
  return useMemo(
    () => ({
      id,
      load: () => load<T>(id),
      store: (value: T | null) => store(id, value),
      inAnyTab: () =>
        storedKeys()
          .filter(isCopyOf(id))
          .flatMap((key) => parsed<T>(key) ?? []),
    }),
    [id],
  );
}

/** State that outlives a reload, a sign-in, a closed dialog and a closed tab, until it is cleared. */
export function useDraft<T>(name: string, initial: T) {
  const draft = useStoredDraft<T>(name);
  const { id } = draft;
  let [held, hold] = useState(() => ({ id, value: draft.load() }));
  if (held.id !== id) {
    held = { id, value: draft.load() };
    hold(held);
  }
  useEffect(() => {
    const follow = (event: Event) => hold({ id, value: (event as CustomEvent<T | null>).detail });
    changes.addEventListener(id, follow);
    return () => changes.removeEventListener(id, follow);
  }, [id]);
  const set = useCallback(
    (value: T | null) => {
      changes.dispatchEvent(new CustomEvent(draft.id, { detail: value }));
      draft.store(value);
    },
    [draft],
  );
  return [held.value ?? initial, set] as const;
}

/** A draft of several fields. `field` gives the props of one's input. */
export function useForm<T extends object>(name: string, initial: T) {
  const [typed, set] = useDraft(name, initial);
  const values = { ...initial, ...typed };
  const field = <K extends keyof T>(key: K) => ({
    value: values[key],
    onChange: (value: T[K]) => set({ ...values, [key]: value }),
  });
  return { values, field, set, clear: () => set(null) };
}

export function clearDrafts() {
  for (const key of storedKeys()) localStorage.removeItem(key);
}
