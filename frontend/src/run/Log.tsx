import { IconNotes } from "@tabler/icons-react";
import Anser from "anser";
import { useLog } from "../api/results";
import type { Run } from "../api/types";
import { Awaited, Blank } from "../ui/Blank";
import { count } from "../ui/format";
import { Panel } from "../ui/Panel";
import classes from "./run.module.css";

export function Log({ run }: { run: Run }) {
  const query = useLog(run.id);
  const lines = query.data;
  if (!lines) return <Awaited query={query} h={240} />;
  if (!lines.length) {
    return (
      <Blank
        icon={IconNotes}
        title="The log is empty"
        text="Notes about the run, and whatever its environment prints, appear here."
      />
    );
  }
  return (
    <Panel className={classes.log} role="log" aria-label="Log" tabIndex={0}>
      <div>
        {lines.map(({ step, kind, text }, index) => (
          <p key={index} data-kind={kind}>
            <span>step {count(step)}</span>
            {Anser.ansiToText(text).trimEnd()}
          </p>
        ))}
      </div>
    </Panel>
  );
}
