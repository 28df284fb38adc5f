import { useMutation, useQuery } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import { useState } from "react";
import { useLocation } from "wouter";
import { cache } from "../api/cache";
import { ApiError, api, isPassing, read, type Schemas } from "../api/client";
import { type Project, useProjects } from "../api/queries";
import { can } from "../api/role";
import type { paths } from "../api/schema";
import { account, signIn } from "../auth/account";
import { SignIn } from "../auth/SignIn";
import { to } from "../shell/paths";
import { Button } from "../ui/Button";
import { TextField } from "../ui/fields";
import { Loading } from "../ui/Loaded";
import { Failure, Notice } from "../ui/Notice";
import { Splash } from "../ui/Splash";
import { beginJoining, dropInvitation, endJoining, unfinishedJoining } from "./joinLink";
import { asA, ROLE_RIGHTS } from "./roles";

type Offer = Schemas["Offer"];

const signedOut = createClient<paths>();

export function JoinScreen({ code }: { code: string }) {
  const { state, method, problem } = account.useValue();
  const [wasCutOff] = useState(() => !!unfinishedJoining(code));
  if (method === "cognito" && state !== "signed-in") {
    return (
      <Splash title="You have been invited to WhyLedger">
        {problem && <Notice tone="warning" role="alert" title={problem} />}
        <p className="muted">
          Sign in to join. If you are new here, look in your email for a temporary password.
        </p>
        <Button kind="primary" onClick={() => signIn()}>
          Sign in
        </Button>
      </Splash>
    );
  }
  if (wasCutOff) {
    return (
      <Splash title="Finish joining">
        <p className="muted">
          The connection was lost while you joined. Your link still works here.
        </p>
        <AsNewcomer code={code} replacesSignIn={state === "signed-in"} />
        <Button kind="quiet" onClick={dropInvitation}>
          Not now
        </Button>
      </Splash>
    );
  }
  return <Invited code={code} signedIn={state === "signed-in"} local={method === "token"} />;
}

function Invited({ code, signedIn, local }: { code: string; signedIn: boolean; local: boolean }) {
  const [someoneElse, setSomeoneElse] = useState(false);
  const [hasAccount, setHasAccount] = useState(false);
  const { data: offer, error } = useQuery({
    queryKey: ["invitation", code, signedIn],
    queryFn: () =>
      read((signedIn ? api : signedOut).POST("/api/invitations/preview", { body: { code } })),
    staleTime: "static",
  });
  if (hasAccount && !signedIn) return <SignIn />;
  if (error) {
    return (
      <Splash title="This link does not work">
        <Failure error={error} />
        <Button onClick={dropInvitation}>{signedIn ? "Go to your projects" : "Sign in"}</Button>
      </Splash>
    );
  }
  if (!offer) return <Loading />;
  return (
    <Splash title={`Join ${offer.project}`}>
      <p>
        <b>{offer.invited_by_name}</b> invited you as {asA(offer.role)}.
      </p>
      <p className="muted">
        {ROLE_RIGHTS[offer.role]} Your own chats, preferences and connections stay private.
      </p>
      {signedIn && !someoneElse ? (
        <>
          <AsMyself code={code} offer={offer} />
          {local && (
            <Button kind="quiet" onClick={() => setSomeoneElse(true)}>
              Join as someone else
            </Button>
          )}
        </>
      ) : (
        <>
          <AsNewcomer code={code} replacesSignIn={signedIn} />
          {!signedIn && (
            <Button kind="quiet" onClick={() => setHasAccount(true)}>
              I have a sign-in link already
            </Button>
          )}
        </>
      )}
    </Splash>
  );
}

function useArrival() {
  const [, navigate] = useLocation();
  return (project: Project) => {
    cache.clear();
    navigate(to.project(project), { replace: true });
    dropInvitation();
  };
}

function AsMyself({ code, offer }: { code: string; offer: Offer }) {
  const held = useProjects().data?.find((each) => each.project_id === offer.project_id)?.role;
  const isIn = held && can(held, offer.role);
  const accept = useMutation({
    mutationFn: () => read(api.POST("/api/invitations/accept", { body: { code } })),
    onSuccess: useArrival(),
  });
  return (
    <>
      {isIn && <Notice title={`You are ${asA(held)} of this project already.`} />}
      <Failure error={accept.error} />
      <Button kind="primary" busy={accept.isPending} onClick={() => accept.mutate()}>
        {isIn ? "Open the project" : "Join the project"}
      </Button>
      {!isIn && (
        <Button kind="quiet" onClick={dropInvitation}>
          Not now
        </Button>
      )}
    </>
  );
}

/** Only a laptop has this route, so the generated client does not know it. */
async function joinAsNewcomer(code: string, name: string): Promise<Project & { token: string }> {
  const request = { method: "POST", body: JSON.stringify(beginJoining(code, name)) };
  const response = await fetch("/api/invitations/join", request).catch(() => null);
  if (response?.ok) return response.json();
  const error = new ApiError(response?.status ?? 0, await response?.json());
  if (!isPassing(error)) endJoining();
  throw error;
}

function AsNewcomer({ code, replacesSignIn }: { code: string; replacesSignIn: boolean }) {
  const [name, setName] = useState(unfinishedJoining(code)?.name ?? "");
  const arrive = useArrival();
  const join = useMutation({
    mutationFn: () => joinAsNewcomer(code, name),
    async onSuccess(joined) {
      await signIn(joined.token);
      endJoining();
      arrive(joined);
    },
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!join.isPending) join.mutate();
      }}
    >
      <TextField
        label="Your name"
        hint="Teammates see it beside what you decide and review."
        value={name}
        onChange={setName}
        readOnly={!!unfinishedJoining(code)}
        required
        autoFocus
      />
      {replacesSignIn && (
        <Notice
          tone="warning"
          title="This signs the other person out of this browser. To keep both signed in, open the link in another browser or profile."
        />
      )}
      <Failure error={join.error} />
      <Button type="submit" kind="primary" busy={join.isPending}>
        Join the project
      </Button>
    </form>
  );
}
