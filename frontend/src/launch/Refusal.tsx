import { problemsOf } from "../api/client";
import { Failure } from "../ui/Failure";

/** Why a request was refused, field by field. */
export function Refusal({ error }: { error: Error }) {
  const lines = problemsOf(error).map(({ field, message }, index) => (
    <span key={index}>
      <b>{field.replace(/^params\./, "")}</b>: {message}
    </span>
  ));
  return <Failure message={lines.length ? lines : error.message} />;
}
