import { signal } from "./signal";

const day = new Intl.DateTimeFormat("en", { dateStyle: "medium" });
const moment = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

export const figure = (number: number) => number.toLocaleString("en");

export const count = (number: number, noun: string, plural = `${noun}s`) =>
  `${figure(number)} ${number === 1 ? noun : plural}`;

/** `user_stories` as "User stories". */
export const humanised = (name: string) =>
  name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** The server stores a day whose hour nobody gave as its noon in UTC. */
const BARE_DAY = /^(\d{4}-\d\d-\d\d)(T12:00:00(\.0+)?(Z|\+00:00))?$/;

/** A time is shown as the day where the PM is. A bare day is the same everywhere. */
export const dayOf = (at: string) => day.format(new Date(at.replace(BARE_DAY, "$1T12:00")));

/** The day where the PM is, as a date field holds it. */
export const isoDay = (at: Date) =>
  new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

export const linesOf = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

function since(at: Date): string {
  const minutes = Math.floor((Date.now() - at.getTime()) / 60_000);
  if (minutes < -5 || minutes >= 24 * 60) return day.format(at);
  if (minutes < 1) return "just now";
  if (minutes < 60) return relative.format(-minutes, "minute");
  return relative.format(-Math.floor(minutes / 60), "hour");
}

const ticks = signal(0);
setInterval(() => ticks.set(ticks.get() + 1), 60_000);

/** It ages while the page is left open. */
export function When({ at }: { at: string }) {
  ticks.useValue();
  if (BARE_DAY.test(at)) return <time dateTime={at}>{dayOf(at)}</time>;
  return (
    <time dateTime={at} title={moment.format(new Date(at))}>
      {since(new Date(at))}
    </time>
  );
}
