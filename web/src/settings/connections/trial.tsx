import { useMutation, useQuery } from "@tanstack/react-query";
import { api, read, type Schemas } from "../../api/client";
import { awaited } from "../../api/jobs";
import { Button } from "../../ui/Button";
import { TextField } from "../../ui/fields";
import { Failure, Notice } from "../../ui/Notice";

export type Connection = Schemas["ConnectionView"];
type Checked = Schemas["Checked"];
type Form = Partial<Schemas["AtlassianForm"] & Schemas["ModelForm"]>;

export const useConnections = () =>
  useQuery({ queryKey: ["connections"], queryFn: () => read(api.GET("/api/connections")) });

/** Tests what a form holds, or with an empty one what is in use. It changes nothing. */
export const useTrial = (name: Connection["name"]) =>
  useMutation({
    gcTime: 0,
    mutationFn: async (body: Form) =>
      awaited<Checked>(await read(api.POST(`/api/connections/${name}/test`, { body }))),
  });

type Trial = ReturnType<typeof useTrial>;

/** It asks for what saving asks for: with no address, a key would go to the provider's server. */
export const TestButton = ({ trial, body }: { trial: Trial; body: Form }) => (
  <Button
    busy={trial.isPending}
    onClick={(event) => event.currentTarget.form?.reportValidity() && trial.mutate(body)}
  >
    Test
  </Button>
);

export function TrialOutcome({ trial }: { trial: Trial }) {
  if (!trial.data) return <Failure error={trial.error} />;
  const { ok, detail } = trial.data;
  return (
    <Notice
      tone={ok ? "success" : "danger"}
      role={ok ? "status" : "alert"}
      title={ok ? "It works" : "It does not work yet"}
    >
      <p>{detail}</p>
    </Notice>
  );
}

type SecretProps = Parameters<typeof TextField>[0] & { saved: boolean };

/** Left empty, a saved secret stays. What is typed is never kept as a draft. */
export const SecretField = ({ saved, optional, ...field }: SecretProps) => (
  <TextField
    type="password"
    autoComplete="new-password"
    required={!saved && !optional}
    optional={optional && !saved}
    placeholder={saved ? "Saved. Type to replace it." : undefined}
    {...field}
  />
);
