import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { Link } from "wouter";

type Look = { kind?: "primary" | "plain" | "quiet" | "danger"; small?: boolean; icon?: LucideIcon };

const classOf = ({ kind = "plain", small }: Look) => `button ${kind}${small ? " small" : ""}`;

export const Spinner = () => <LoaderCircle className="spin" />;

/** For a button whose place another one takes, so that a double click does not press both. */
export const firstClick = (run: () => void) => (event: MouseEvent) => event.detail < 2 && run();

type ButtonProps = ComponentProps<"button"> & Look & { busy?: boolean };

export function Button({ kind, small, icon: Icon, busy, children, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={classOf({ kind, small })}
      // Not `disabled`, which would take the keyboard's focus away.
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton(props: Look & { href: string; children: ReactNode }) {
  return (
    <Link href={props.href} className={classOf(props)}>
      {props.icon && <props.icon />}
      {props.children}
    </Link>
  );
}

type IconButtonProps = ComponentProps<"button"> & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, className = "", ...rest }: IconButtonProps) {
  return (
    <button
      type="button"
      className={`button quiet icon ${className}`}
      aria-label={label}
      title={label}
      {...rest}
    >
      <Icon />
    </button>
  );
}
