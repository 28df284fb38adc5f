/** The files being brought in. They go one by one, and on while the PM looks at other screens. */
import { refresh } from "../api/refresh";
import { signal } from "../ui/signal";
import { type Asked, type Imported, send } from "./send";

export type Picked = { path: string; file: File };
export type Entry = {
  id: string;
  asked: Asked;
  content: Blob | string;
  /** Null until its turn has come. */
  progress: number | null;
  result?: Imported;
  error?: Error;
  /** Why it is not sent at all. */
  passedOver?: string;
};

const NAME_CHARS = 255;
// What a system or an open Office program leaves in a folder.
const LITTER = /(^|\/)(\.[^/]|~\$|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/i;
const DAY_FIRST = /^\d{4}-\d\d-\d\d\b/;
const MEDIA = /^(audio|video|image)\//;

export const entries = signal<Entry[]>([]);
export const isWaiting = (entry: Entry) => !(entry.result || entry.error || entry.passedOver);

const update = (id: string, change: Partial<Entry>) =>
  entries.set(entries.get().map((each) => (each.id === id ? { ...each, ...change } : each)));

const next = () => entries.get().find(isWaiting);
let working = false;

async function work() {
  if (working) return;
  working = true;
  for (let entry = next(); entry; entry = next()) {
    const { id, asked, content } = entry;
    update(id, { progress: 0 });
    await send(asked, content, (progress) => update(id, { progress })).then(
      (result) => update(id, { result }),
      (error) => update(id, { error }),
    );
  }
  working = false;
  refresh();
}

function add(added: Pick<Entry, "asked" | "content" | "passedOver">[]) {
  const fresh = added.map((each) => ({ ...each, id: crypto.randomUUID(), progress: null }));
  entries.set([...entries.get(), ...fresh]);
  work();
}

const fileOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** A folder is part of a name where it tells files apart, as Zoom's does by beginning with the day. */
function nameOf(path: string, among: Picked[]) {
  const [file, folder = ""] = path.split("/").reverse();
  const isShared = among.some((each) => each.path !== path && fileOf(each.path) === file);
  const isNeeded = folder && (isShared || DAY_FIRST.test(folder));
  return (isNeeded ? `${folder}/${file}` : fileOf(path)).slice(-NAME_CHARS);
}

/** In the order of their names, so that numbered records get their references in order. */
export function importFiles(project: string, picked: Picked[], replaces?: string) {
  add(
    picked
      .filter(({ path }) => picked.length === 1 || !LITTER.test(path))
      .toSorted((a, b) => a.path.localeCompare(b.path, "en", { numeric: true }))
      .map(({ path, file }) => ({
        asked: { project, replaces, name: nameOf(path, picked) },
        content: file,
        passedOver: MEDIA.test(file.type) ? "Recordings and pictures are not read." : undefined,
      })),
  );
}

/** Lists what was sent in another way, so that it leads on as a file does. */
export function addImported(asked: Asked, content: string, result: Imported) {
  entries.set([...entries.get(), { id: crypto.randomUUID(), asked, content, progress: 1, result }]);
}

export function sendAgain({ id, asked }: Entry, change: Partial<Asked> = {}) {
  update(id, { asked: { ...asked, ...change }, result: undefined, error: undefined });
  work();
}

/** Takes entries off the list. One that is being sent stays, and one that waits is never sent. */
export function dismiss(going: (entry: Entry) => boolean) {
  const isRunning = (entry: Entry) => isWaiting(entry) && entry.progress !== null;
  entries.set(entries.get().filter((each) => isRunning(each) || !going(each)));
}

addEventListener("beforeunload", (event) => next() && event.preventDefault());
