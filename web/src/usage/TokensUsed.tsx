import "./usage.css";
import { useQuery } from "@tanstack/react-query";
import { api, read, type Schemas } from "../api/client";
import { ofProject, ofSession, type Project, type Session } from "../api/queries";
import { Disclosure } from "../ui/Disclosure";
import { count } from "../ui/words";

const PURPOSES = { chat: "Chat", drafts: "Drafts", memory: "Memory", research: "Research" };
const short = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });

const Amount = ({ of }: { of: number }) => <td title={of.toLocaleString()}>{short.format(of)}</td>;

function TokensUsed({ usage, covers }: { usage?: Schemas["Usage"]; covers: string }) {
  if (!usage?.calls) return null;
  const { input_tokens = 0, output_tokens = 0, cached_tokens = 0, unmeasured_calls } = usage;
  const total = input_tokens + output_tokens;
  const cached = input_tokens && Math.round((100 * cached_tokens) / input_tokens);
  const summary = total ? `${short.format(total)} tokens used` : count(usage.calls, "model call");
  return (
    <section aria-label="Tokens used" className="usage">
      <Disclosure summary={summary}>
        <table>
          <thead>
            <tr>
              <td />
              <th scope="col">Calls</th>
              <th scope="col">Read</th>
              <th scope="col">Written</th>
            </tr>
          </thead>
          <tbody>
            {usage.parts.map((part) => (
              <tr key={part.purpose}>
                <th scope="row">{PURPOSES[part.purpose]}</th>
                <Amount of={part.calls ?? 0} />
                <Amount of={part.input_tokens ?? 0} />
                <Amount of={part.output_tokens ?? 0} />
              </tr>
            ))}
          </tbody>
        </table>
        <p>
          {covers}
          {cached > 0 && ` ${cached}% of what was read came from the cache, which costs less.`}
          {!!unmeasured_calls &&
            ` The model's server gave no count for ${count(unmeasured_calls, "call")}.`}
        </p>
      </Disclosure>
    </section>
  );
}

export function SessionTokens({ session: { session_id } }: { session: Session }) {
  const { data } = useQuery({
    queryKey: ["usage", session_id],
    queryFn: () => read(api.GET("/api/sessions/{session_id}/usage", ofSession(session_id))),
  });
  return <TokensUsed usage={data} covers="This session and the drafts that it started." />;
}

export function ProjectTokens({ project: { project_id } }: { project: Project }) {
  const { data } = useQuery({
    queryKey: ["usage", project_id],
    queryFn: () =>
      read(api.GET("/api/projects/{project_id}/usage", ofProject(project_id, undefined))),
  });
  const covers = "Everyone's drafts and sources, and your own sessions. Others' chats are private.";
  return <TokensUsed usage={data} covers={covers} />;
}
