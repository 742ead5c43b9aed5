import { useSources } from "../api/catalog";
import { Failure } from "../ui/Failure";

export function BrokenSources() {
  const sources = useSources().data ?? [];
  return sources
    .filter((source) => source.error)
    .map(({ id, error, traceback }) => (
      <Failure
        key={id}
        title={`${id} could not be imported`}
        message={error}
        traceback={traceback}
      />
    ));
}
