import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { Picked } from "./imports";

type OnPick = (picked: Picked[]) => void;

async function filesIn(entry: FileSystemEntry): Promise<Picked[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((go, fail) =>
      (entry as FileSystemFileEntry).file(go, fail),
    );
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Picked[] = [];
  // A folder gives its entries a hundred at a time.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((go, fail) => reader.readEntries(go, fail));
    if (batch.length === 0) return found;
    const visible = batch.filter((each) => !each.name.startsWith("."));
    found.push(...(await Promise.all(visible.map(filesIn))).flat());
  }
}

async function dropped({ items }: DataTransfer): Promise<Picked[]> {
  const each = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(each)).flat();
}

/** Takes files and folders dropped anywhere on the window. True while some are held over it. */
export function useDrop(onPick: OnPick, onError: (error: Error) => void) {
  const [over, setOver] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(event.type === "dragover" || (event.type === "dragleave" && !!event.relatedTarget));
    if (event.type === "drop") dropped(event.dataTransfer).then(onPick, onError);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const kind of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(kind, onDrag, { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return over;
}

/** The browser's own dialog: the hidden input to render, and the function that opens it. */
export function usePicker(
  what: "file" | "files" | "folder",
  onPick: OnPick,
): [ReactNode, () => void] {
  const input = useRef<HTMLInputElement>(null);
  const element = (
    <input
      ref={input}
      type="file"
      hidden
      multiple={what !== "file"}
      {...(what === "folder" && { webkitdirectory: "" })}
      onChange={({ target }) => {
        const files = [...(target.files ?? [])];
        onPick(files.map((file) => ({ path: file.webkitRelativePath || file.name, file })));
        target.value = "";
      }}
    />
  );
  return [element, () => input.current?.click()];
}
