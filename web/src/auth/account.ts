import { clearDrafts } from "../ui/drafts";
import { signal } from "../ui/signal";
import { cognito } from "./cognito";
import { link } from "./link";
import type { Provider } from "./provider";

type Config = { auth: "token" } | { auth: "cognito"; domain: string; clientId: string };
type Account = {
  state: "starting" | "unreachable" | "signed-out" | "signed-in";
  method?: Config["auth"];
  problem?: string;
};

export const account = signal<Account>({ state: "starting" });
let provider: Provider = link;

function become(state: Account["state"], problem?: string) {
  account.set({ method: account.get().method, state, problem });
}

async function attempt(step: () => Promise<void>) {
  try {
    await step();
    become((await provider.token()) ? "signed-in" : "signed-out");
  } catch (error) {
    become("signed-out", (error as Error).message);
  }
}

export async function startSignIn() {
  try {
    const config: Config = await (await fetch("/config.json")).json();
    if (config.auth === "cognito") provider = cognito(config.domain, config.clientId);
    account.set({ state: "starting", method: config.auth });
  } catch {
    return become("unreachable");
  }
  await attempt(provider.arrive);
  // Opening a sign-in link or an invitation in a tab that shows the page changes only the hash.
  addEventListener("hashchange", () => /token=|code=/.test(location.hash) && location.reload());
}

export const signIn = (pasted = "") => attempt(() => provider.signIn(pasted));

export function signOut() {
  clearDrafts();
  provider.signOut();
  become("signed-out");
}

/** Sends the request as the signed-in user, and once more if the token could be renewed. */
export async function fetchSignedIn(request: Request): Promise<Response> {
  const send = (token: string) => {
    const copy = request.clone();
    copy.headers.set("Authorization", `Bearer ${token}`);
    return fetch(copy);
  };
  const token = await provider.token();
  let response = token ? await send(token) : new Response(null, { status: 401 });
  const renewed = response.status === 401 && token && (await provider.renew(token));
  if (renewed) response = await send(renewed);
  if (response.status === 401 && account.get().state === "signed-in") {
    become(
      "signed-out",
      "Your sign-in is no longer valid. Anything you were typing has been kept.",
    );
  }
  return response;
}
