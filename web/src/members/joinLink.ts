import { signal } from "../ui/signal";

const KEY = "whyledger.invitation";

/** The code is in the fragment, which reaches no server's log. */
export const joinLink = (code: string) => `${location.origin}/join#code=${code}`;

/** The code of the invitation that this tab was opened with, until it is used or put aside. */
export const invitation = signal<string | null>(null);

/** The tab's storage keeps the code through a visit to the sign-in page. */
export function takeInvitation() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code && location.pathname === "/join") {
    sessionStorage.setItem(KEY, code);
    history.replaceState(null, "", "/");
  }
  invitation.set(sessionStorage.getItem(KEY));
}

export function dropInvitation() {
  sessionStorage.removeItem(KEY);
  invitation.set(null);
}

type Joining = { code: string; name: string; attempt: string };

const JOINING = "whyledger.joining";

/** A request to join that got no answer. Sent again, it gets in, although the link is used by then. */
export function unfinishedJoining(code: string) {
  const begun: Joining | null = JSON.parse(localStorage.getItem(JOINING) ?? "null");
  return begun?.code === code ? begun : null;
}

export function beginJoining(code: string, name: string): Joining {
  const joining = unfinishedJoining(code) ?? { code, name, attempt: crypto.randomUUID() };
  localStorage.setItem(JOINING, JSON.stringify(joining));
  return joining;
}

export const endJoining = () => localStorage.removeItem(JOINING);
