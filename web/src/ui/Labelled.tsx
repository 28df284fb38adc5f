import type { ReactNode } from "react";

type Props = { label: string; muted?: boolean; children: ReactNode };

/** Our label before a person's words, which keep their own direction. */
export const Labelled = ({ label, muted, children }: Props) => (
  <p className={muted ? "muted typed" : "typed"}>
    {label}: <bdi>{children}</bdi>
  </p>
);
