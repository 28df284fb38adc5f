import "./settings.css";
import { LogOut } from "lucide-react";
import { useState } from "react";
import { useAbout } from "../api/queries";
import { signOut } from "../auth/account";
import { AccessTokens } from "../mcp/AccessTokens";
import { Screen } from "../shell/Screen";
import { applyTheme, chosenTheme, type Theme } from "../shell/theme";
import { Button } from "../ui/Button";
import { Segments } from "../ui/fields";
import { Connections } from "./connections/Connections";
import { MemorySettings } from "./MemorySettings";
import { Preferences } from "./Preferences";
import { Templates } from "./Templates";

const THEMES = [
  ["system", "As the system"],
  ["light", "Light"],
  ["dark", "Dark"],
] as const;

export function SettingsScreen() {
  const [theme, setTheme] = useState(chosenTheme);
  function choose(chosen: Theme) {
    applyTheme(chosen);
    setTheme(chosen);
  }
  return (
    <Screen title="Settings">
      <div className="sections settings">
        <Connections />
        <Preferences />
        <MemorySettings />
        <Templates />
        <AccessTokens />
        <section>
          <h2>Appearance</h2>
          <Segments label="Theme" options={THEMES} value={theme} onChange={choose} />
        </section>
        <section className="stack">
          <div>
            <h2>Account</h2>
            <p className="muted">
              Signed in as {useAbout().data?.user_id}. Signing out discards text that you have not
              sent.
            </p>
          </div>
          <div className="row">
            <Button icon={LogOut} onClick={signOut}>
              Sign out
            </Button>
          </div>
        </section>
      </div>
    </Screen>
  );
}
