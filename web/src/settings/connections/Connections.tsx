import "./connections.css";
import { useState } from "react";
import { useAbout } from "../../api/queries";
import { Button } from "../../ui/Button";
import { Loaded } from "../../ui/Loaded";
import { ConnectionRow } from "./ConnectionRow";
import { type Connection, useConnections } from "./trial";

const Rows = ({ items }: { items: Connection[] }) => (
  <div className="list">
    {[...items].reverse().map((each) => (
      <ConnectionRow key={each.name} now={each} />
    ))}
  </div>
);

export function Connections() {
  return (
    <section className="stack">
      <div>
        <h2>Connections</h2>
        <p className="muted">These are yours alone, and a change holds at once.</p>
      </div>
      <Loaded query={useConnections()}>{({ items }) => <Rows items={items} />}</Loaded>
    </section>
  );
}

/** The first run's two steps. They stay until both are done, or the person skips them. */
export function FirstSteps() {
  const user = useAbout().data?.user_id;
  const items = useConnections().data?.items.filter((each) => each.editable) ?? [];
  const [skipped, setSkipped] = useState(false);
  const key = `whyledger.setup-skipped.${user}`;
  const done = items.every((each) => each.origin !== "none");
  if (!user || done || skipped || key in localStorage) return null;
  function skip() {
    setSkipped(true);
    localStorage.setItem(key, "");
  }
  return (
    <section className="stack" aria-label="Get set up">
      <div className="row">
        <div className="grow">
          <h3>Get set up</h3>
          <p className="muted">It takes a minute, and you can do it later in Settings.</p>
        </div>
        <Button kind="quiet" onClick={skip}>
          Skip for now
        </Button>
      </div>
      <Rows items={items} />
    </section>
  );
}
