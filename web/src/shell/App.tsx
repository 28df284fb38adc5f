import { Component, type ReactNode, useEffect } from "react";
import { cache } from "../api/cache";
import { useAbout } from "../api/queries";
import { account } from "../auth/account";
import { SignIn } from "../auth/SignIn";
import { JoinScreen } from "../members/JoinScreen";
import { invitation } from "../members/joinLink";
import { Button } from "../ui/Button";
import { DraftOwner } from "../ui/drafts";
import { Loaded } from "../ui/Loaded";
import { Splash } from "../ui/Splash";
import { Toasts } from "../ui/toasts";
import { ConnectionBanner } from "./ConnectionBanner";
import { Workspace } from "./Workspace";

export function App() {
  const { state } = account.useValue();
  const code = invitation.useValue();
  // What one person was shown must be gone before the next signs in.
  useEffect(() => (state === "signed-in" ? () => cache.clear() : undefined), [state]);
  return (
    <CatchFaults>
      {state === "unreachable" && <Reload title="WhyLedger cannot be reached" />}
      {(state === "signed-out" || state === "signed-in") &&
        (code ? <JoinScreen code={code} /> : state === "signed-in" ? <SignedIn /> : <SignIn />)}
    </CatchFaults>
  );
}

function SignedIn() {
  return (
    <>
      <ConnectionBanner />
      <Loaded query={useAbout()}>
        {({ user_id }) => (
          <DraftOwner value={user_id}>
            <Workspace />
          </DraftOwner>
        )}
      </Loaded>
      <Toasts />
    </>
  );
}

function Reload({ title }: { title: string }) {
  return (
    <Splash title={title}>
      <p className="muted">Anything you were typing has been kept.</p>
      <Button kind="primary" onClick={() => location.reload()}>
        Reload
      </Button>
    </Splash>
  );
}

/** Such as a screen's script that is gone because a newer version was deployed. */
class CatchFaults extends Component<{ children: ReactNode }> {
  state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  render() {
    return this.state.failed ? (
      <Reload title="This screen could not be shown" />
    ) : (
      this.props.children
    );
  }
}
