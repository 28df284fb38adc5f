import { useAbout } from "../api/queries";

type Named = string | null | undefined;

export const useMyId = () => useAbout().data?.user_id;

/** Gives a person's name, unless it is the reader. */
export function useOther() {
  const me = useMyId();
  return (user_id: Named, name: Named) => (user_id === me ? null : name);
}

/** Gives a person's name, or `you` for the reader. */
export function useWho(you = "you") {
  const other = useOther();
  return (user_id: Named, name: Named) => other(user_id, name) ?? you;
}

export const listOf = (names: string[]) => new Intl.ListFormat("en").format(names);
