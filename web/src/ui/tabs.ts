const ID = "whyledger.tab";
// After a reload, the browser may take a moment to release the lock of the page before.
const RELEASE_MS = 500;

let own = "";

export const thisTab = () => own;

/** Whether the lock was granted. It is held for as long as the page is open. */
const hold = (id: string, signal?: AbortSignal) =>
  new Promise<boolean>((granted) => {
    const keep = () => new Promise(() => granted(true));
    navigator.locks.request(id, { signal }, keep).catch(() => granted(false));
  });

/** Gives the tab an id that outlasts a reload. A duplicate of an open tab gets a new one. */
export async function identifyTab() {
  own = sessionStorage.getItem(ID) ?? "";
  if (own && (await hold(own, AbortSignal.timeout(RELEASE_MS)))) return;
  own = crypto.randomUUID();
  sessionStorage.setItem(ID, own);
  await hold(own);
}

export const openTabs = async () => (await navigator.locks.query()).held?.map((x) => x.name) ?? [];
