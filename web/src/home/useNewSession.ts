import { useLocation } from "wouter";
import { openSession } from "../api/sessions";
import { useAction } from "../api/useAction";
import { to } from "../shell/paths";

export function useNewSession() {
  const [, navigate] = useLocation();
  return useAction(
    ({ project_id }: { project_id: string }, key) => openSession({ project: project_id }, key),
    {
      repeatable: true,
      done: (session) => navigate(to.session(session)),
    },
  );
}
