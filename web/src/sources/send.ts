/** Sending one file: in parts if it is large, and then waiting for its job. */
import { api, once, read, type Schemas } from "../api/client";
import { awaited, patiently } from "../api/jobs";

export type Imported = Schemas["ImportedSource"];
export type Asked = Pick<Schemas["NewSource"], "project" | "name" | "held_at" | "replaces"> & {
  separate?: boolean;
};
type Report = (share: number) => void;

const FILE_BYTES = 25 * 2 ** 20;
const PART_BYTES = 3 * 2 ** 20;

const base64Of = (blob: Blob) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(new Error("It could not be opened. Choose it again."));
    reader.readAsDataURL(blob.slice());
  });

async function upload(file: Blob, report: Report) {
  if (file.size > FILE_BYTES) throw new Error("A file is at most 25 MB. Split it up.");
  if (file.size <= PART_BYTES) return { content_base64: await base64Of(file) };
  const upload_id = crypto.randomUUID();
  for (let part = 0; part * PART_BYTES < file.size; part++) {
    const start = part * PART_BYTES;
    report(start / file.size);
    const body = { content_base64: await base64Of(file.slice(start, start + PART_BYTES)) };
    const params = { path: { upload_id, part } };
    await patiently(() => read(api.PUT("/api/uploads/{upload_id}/{part}", { params, body })));
  }
  return { upload_id };
}

/** `report` hears how far it is: sending is the first half, and reading the second. */
export async function send(asked: Asked, content: Blob | string, report: Report) {
  const given =
    typeof content === "string"
      ? { text: content }
      : await upload(content, (share) => report(share / 2));
  report(0.5);
  const request = {
    body: { separate: false, ...asked, ...given },
    params: { header: once(crypto.randomUUID()) },
  };
  const answer = await patiently(() => read(api.POST("/api/sources", request)));
  return awaited<Imported>(answer, (progress) => report(0.5 + progress / 2));
}
