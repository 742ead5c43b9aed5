import { useSearchParams } from "react-router";

type Changes = Record<string, string | null | undefined>;

/** The address's query, and a function that changes some of its values. */
export function useUrlState() {
  const [query, setQuery] = useSearchParams();
  function change(changes: Changes, { replace = true } = {}) {
    // The address itself is newer than `query` when two changes come before one render.
    const next = new URLSearchParams(window.location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setQuery(next, { replace, preventScrollReset: true });
  }
  return [query, change] as const;
}
