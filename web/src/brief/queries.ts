import { useQuery } from "@tanstack/react-query";
import { api, read } from "../api/client";
import { ofProject, type Project } from "../api/queries";

/** The brief as it is, or an earlier version of it. */
export const useBrief = ({ project_id }: Project, version?: number) =>
  useQuery({
    queryKey: ["brief", project_id, version],
    queryFn: () =>
      read(api.GET("/api/projects/{project_id}/brief", ofProject(project_id, { version }))),
  });
