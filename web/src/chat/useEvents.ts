import { notifyManager, useMutation, useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { cache } from "../api/cache";
import { api, read, type Schemas } from "../api/client";
import { noteActivity, pace } from "../api/pace";
import { refreshBesideChat } from "../api/refresh";
import { type Event, endingOf, isWorking } from "./timeline";

/** The stretch of a session that has been loaded, and where the history before it begins. */
type Log = { events: Event[]; earlier: string | null };

const PAGE = 80;
const THE_END = Number.MAX_SAFE_INTEGER;

function page(session_id: string, query: { after?: number; before?: number; limit?: number }) {
  const params = { path: { session_id }, query };
  return read(api.GET("/api/sessions/{session_id}/events", { params }));
}

const logOf = ({ items, next }: Schemas["Events"]): Log => ({ events: items, earlier: next });

/** Opens at the end of the session, follows what happens, and reads back only when asked. */
export function useEvents(sessionId: string) {
  const queryKey = ["events", sessionId];
  const known = () => cache.getQueryData<Log>(queryKey);

  async function catchUp(): Promise<Log> {
    const before = known();
    if (before) {
      const news = await page(sessionId, { after: before.events.at(-1)?.seq ?? 0, limit: 500 });
      const log = known() ?? before;
      if (news.items.length === 0) return log;
      follow(news.items);
      const last = log.events.at(-1)?.seq ?? 0;
      const fresh = news.items.filter((event) => event.seq > last);
      if (!news.next) return { ...log, events: [...log.events, ...fresh] };
    }
    // At first, or so far behind that opening at the end again is quicker.
    return logOf(await page(sessionId, { before: THE_END, limit: PAGE }));
  }

  const log = useQuery({
    queryKey,
    queryFn: catchUp,
    staleTime: 0,
    structuralSharing: false,
    refetchInterval: ({ state }) => pace(!!state.data && isWorking(state.data.events)),
  });

  const readBack = useMutation({
    async mutationFn(from: string) {
      const older = logOf(await page(sessionId, { before: Number(from), limit: PAGE }));
      cache.setQueryData<Log>(queryKey, (now) =>
        now?.earlier === from ? { ...older, events: [...older.events, ...now.events] } : now,
      );
    },
  });
  return { log, readBack };
}

const onCacheChange = (notify: () => void) =>
  cache.getQueryCache().subscribe(notifyManager.batchCalls(notify));

/** How a turn ended, by the events that the conversation has read. */
export const useEnding = (sessionId: string, turn?: string) =>
  useSyncExternalStore(onCacheChange, () =>
    turn ? endingOf(cache.getQueryData<Log>(["events", sessionId])?.events ?? [], turn) : undefined,
  );

/** Chats are only ever read onward, so those already loaded would still show what is now gone. */
export const forgetChats = () => cache.removeQueries({ queryKey: ["events"], type: "inactive" });

/** Anything but a piece of text may have changed what is shown beside the chat. */
function follow(events: Event[]) {
  noteActivity();
  if (events.some((event) => event.type !== "text" && event.type !== "message")) {
    refreshBesideChat();
  }
}
