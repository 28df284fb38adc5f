import { useQuery } from "@tanstack/react-query";
import { api, readAll, type Schemas } from "../api/client";
import { ofProject, useProjects } from "../api/queries";

export type Member = Schemas["Member"];
export type Invitation = Schemas["Invitation"];

export const useMembers = (project: string) =>
  useQuery({
    queryKey: ["members", project],
    queryFn: () =>
      readAll((page) => api.GET("/api/projects/{project_id}/members", ofProject(project, page))),
  });

export const useInvitations = (project: string) =>
  useQuery({
    queryKey: ["invitations", project],
    queryFn: () =>
      readAll((page) =>
        api.GET("/api/projects/{project_id}/invitations", ofProject(project, page)),
      ),
  });

/** Gives the name of any member, past or present, by their id. */
export function useNames(project: string) {
  const { data } = useQuery({
    queryKey: ["people", project],
    queryFn: () =>
      readAll((page) => api.GET("/api/projects/{project_id}/people", ofProject(project, page))),
  });
  return (user_id: string) => data?.find((each) => each.user_id === user_id)?.name ?? user_id;
}

/** Gives a project's name, and whose it is if the person has another of that name. */
export function useProjectLabel() {
  const projects = useProjects().data ?? [];
  return ({ project_id, name }: { project_id: string; name: string }) => {
    const alike = projects.filter((each) => each.name.toLowerCase() === name.toLowerCase());
    const from = alike.find((each) => each.project_id === project_id)?.shared_by;
    return from && alike.length > 1 ? `${name} (${from})` : name;
  };
}
