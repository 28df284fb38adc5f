import { useAction } from "../api/useAction";
import { useForm } from "./drafts";

/** A dialog's form: its fields are kept as a draft until `perform` has succeeded. */
export function useSubmit<Values extends object, Result>(
  name: string,
  initial: Values,
  perform: (values: Values, key: string) => Promise<Result>,
  onClose: () => void,
  done?: (result: Result) => void,
) {
  const form = useForm(name, initial);
  const action = useAction(perform, {
    showsError: true,
    draft: name,
    done(result) {
      form.clear();
      onClose();
      done?.(result);
    },
  });
  return { ...form, dialog: { action, onClose, onSubmit: () => action.mutate(form.values) } };
}
