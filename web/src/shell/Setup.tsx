import { FlaskConical, Globe, Unplug } from "lucide-react";
import { Link } from "wouter";
import { useAbout } from "../api/queries";
import { account } from "../auth/account";
import { LinkButton } from "../ui/Button";
import { Notice } from "../ui/Notice";

export const useDeployed = () => account.useValue().method === "cognito";

/** With no site set, a laptop publishes to the sandbox. A deployment has none. */
export const useSandbox = (site: string | null) => !useDeployed() && !site;

/** Where publishing goes. */
export function SiteNotice() {
  const site = useAbout().data?.atlassian_site;
  const deployed = useDeployed();
  if (site) return <Notice icon={Globe} title={`Publishing goes to ${site}.`} />;
  const connect = (
    <LinkButton small href="/settings">
      Connect your site
    </LinkButton>
  );
  return deployed ? (
    <Notice icon={Unplug} title="No Atlassian site is connected" actions={connect}>
      <p>Nothing can be published to Confluence or Jira until you connect one.</p>
    </Notice>
  ) : (
    <Notice icon={FlaskConical} title="Publishing goes to the sandbox" actions={connect}>
      <p>
        It imitates Confluence and Jira, with one space and one project, both called DEMO. Nothing
        reaches a real site.
      </p>
    </Notice>
  );
}

/** A standing reminder of what is not connected. */
export function SetupSummary() {
  const about = useAbout().data;
  const deployed = useDeployed();
  if (!about || (about.model && about.atlassian_site)) return null;
  return (
    <Link href="/settings" className="setup-summary">
      {!about.model && (
        <span>
          <Unplug /> No model connected
        </span>
      )}
      {!about.atlassian_site && (
        <span>
          <FlaskConical /> {deployed ? "No Atlassian site" : "Publishing to the sandbox"}
        </span>
      )}
    </Link>
  );
}
