import { keepPreviousData, type QueryKey, useInfiniteQuery } from "@tanstack/react-query";
import { type Answer, type Page, type Paging, read } from "./client";

const LIMIT = 60;

const itemsOf = <T>({ pages }: { pages: Page<T>[] }) => pages.flatMap((each) => each.items);

/** A list that is too long to read whole. `Paged` asks for more of it as that is wanted. */
export const usePages = <T>(
  queryKey: QueryKey,
  page: (paging: Paging) => Promise<Answer<Page<T>>>,
) =>
  useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => read(page({ cursor: pageParam, limit: LIMIT })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (last) => last.next ?? undefined,
    select: itemsOf<T>,
    placeholderData: keepPreviousData,
  });
