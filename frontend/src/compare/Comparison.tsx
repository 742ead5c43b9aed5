import { Skeleton } from "@mantine/core";
import { type Selection, useSummary } from "../api/comparison";
import type { Summary } from "../api/types";
import { usePlotly } from "../charts/Plot";
import { LoadFailure } from "../ui/Blank";
import { Panel } from "../ui/Panel";
import { useUrlState } from "../ui/useUrlState";
import { Charts } from "./Charts";
import { Details } from "./Details";
import { JUDGES } from "./judges";
import { Verdict } from "./Verdict";

interface Props {
  selection: Selection;
  /** An experiment brings its own, which holds unless the address asks for another judge. */
  own?: Summary;
  charts?: string[];
}

export function Comparison({ selection, own, charts }: Props) {
  usePlotly(); // It loads while the curves do.
  const [address] = useUrlState();
  const judge = JUDGES.find(({ value }) => value === address.get("judge"))?.value;
  const asks = !own || (judge !== undefined && judge !== own.judge);
  const query = useSummary(selection, judge, asks);
  const summary = asks ? (query.data ?? own) : own;
  if (!summary && query.error) {
    return (
      <Panel>
        <LoadFailure query={query} />
      </Panel>
    );
  }
  return (
    <>
      {summary ? <Verdict summary={summary} /> : <Skeleton h={200} />}
      <Charts {...{ selection, summary, charts }} />
      {summary && <Details summary={summary} />}
    </>
  );
}
