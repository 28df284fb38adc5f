import { PanelLeft } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { IconButton } from "../ui/Button";
import { signal } from "../ui/signal";

/** Only on a narrow window, where the sidebar slides over the screen. */
export const sidebarOpen = signal(false);

type Props = {
  title: string;
  parent?: { name: string; href: string };
  badges?: ReactNode;
  actions?: ReactNode;
  /** The children lay out and scroll the space themselves. */
  bare?: boolean;
  children: ReactNode;
};

export function Screen({ title, parent, badges, actions, bare, children }: Props) {
  useEffect(() => {
    document.title = `${title} · WhyLedger`;
  }, [title]);
  return (
    <>
      <header className="topbar">
        <IconButton
          icon={PanelLeft}
          label="Open the sidebar"
          className="narrow-only"
          onClick={() => sidebarOpen.set(true)}
        />
        {parent && (
          <Link href={parent.href} className="crumb">
            {parent.name}
          </Link>
        )}
        <h1 title={title}>
          <bdi>{title}</bdi>
        </h1>
        {badges}
        <div className="topbar-actions">{actions}</div>
      </header>
      {bare ? children : <Column>{children}</Column>}
    </>
  );
}

export const Column = ({ children }: { children: ReactNode }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
  <div className="scroll" tabIndex={0}>
    <div className="column">{children}</div>
  </div>
);
