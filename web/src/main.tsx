import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/prose.css";
import "./styles/touch.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { cache } from "./api/cache";
import { startSignIn } from "./auth/account";
import { takeInvitation } from "./members/joinLink";
import { App } from "./shell/App";
import { applyTheme } from "./shell/theme";
import { startDrafts } from "./ui/drafts";
import { keepFocus } from "./ui/focus";

applyTheme();
keepFocus();
takeInvitation();
startDrafts().then(startSignIn);

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={cache}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
