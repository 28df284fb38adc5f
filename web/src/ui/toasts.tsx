import { X } from "lucide-react";
import { IconButton } from "./Button";
import { Explained } from "./Explained";
import { signal } from "./signal";

type Toast = { text: string; tone: "plain" | "danger" };

const shown = signal<Toast | null>(null);

/** A failure stays until it is dismissed; good news goes by itself. */
export function toast(text: string, tone: Toast["tone"] = "plain") {
  const next = { text, tone };
  shown.set(next);
  if (tone === "plain") setTimeout(() => shown.get() === next && shown.set(null), 4000);
}

export function Toasts() {
  const current = shown.useValue();
  return (
    <div className="toasts" role="status">
      {current && (
        <div className={`toast ${current.tone}`}>
          <Explained text={current.text} />
          <IconButton icon={X} label="Dismiss" onClick={() => shown.set(null)} />
        </div>
      )}
    </div>
  );
}
