import type { RunFilter } from "../api/runs";
import { useUrlState } from "../ui/useUrlState";

export const PAGE_SIZE = 25;
const FILTERS = ["search", "status", "env", "algorithm", "tag"] as const;

export type FilterName = (typeof FILTERS)[number];

/** The table's search, filters, order and page. They live in the address. */
export function useRunFilter() {
  const [query, change] = useUrlState();
  const page = Math.max(1, Math.floor(Number(query.get("page"))) || 1);
  const sort = query.get("sort") ?? "-created_at";
  const filters: Partial<Record<FilterName, string>> = Object.fromEntries(
    FILTERS.flatMap((name) => (query.get(name) ? [[name, query.get(name)]] : [])),
  );
  return {
    filters,
    sort,
    page,
    request: { ...filters, sort, offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE } as RunFilter,
    set: (name: FilterName | "sort", value: string | null) => change({ [name]: value, page: null }),
    setPage: (next: number) => change({ page: next > 1 ? String(next) : null }),
    clear: () => change(Object.fromEntries([...FILTERS, "page"].map((name) => [name, null]))),
  };
}

export type RunFilterState = ReturnType<typeof useRunFilter>;
