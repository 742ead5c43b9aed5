import { Badge, Group, Progress, Text, Title } from "@mantine/core";
import { Link } from "react-router";
import type { Run, WorkerInfo } from "../api/types";
import { Failure } from "../ui/Failure";
import { ABSENT, count, counted, sizeInWords } from "../ui/format";
import { Lamp } from "../ui/Lamp";
import { Caption, Panel } from "../ui/Panel";
import classes from "./workers.module.css";

const STATES = {
  starting: { label: "Starting", color: "yellow" },
  ready: { label: "Ready", color: "deck" },
  leaving: { label: "Shutting down", color: "gray" },
  broken: { label: "Broken", color: "red" },
};

function Meter({ label, text, share = 0 }: { label: string; text?: string; share?: number }) {
  return (
    <div className={classes.meter}>
      <Caption>{label}</Caption>
      <span>{text ?? ABSENT}</span>
      <Progress value={100 * share} size={4} aria-label={label} />
    </div>
  );
}

function Meters({ worker: { runs, slots, load, cluster } }: { worker: WorkerInfo }) {
  const memory = load?.used_memory_bytes;
  return (
    <div className={classes.meters}>
      <Meter
        label="Slots in use"
        text={`${runs.length} of ${slots}`}
        share={runs.length / (slots || 1)}
      />
      <Meter
        label={cluster ? "Reserved" : "Processor"}
        text={load ? `${+load.busy_cores.toFixed(1)} of ${counted(load.cores, "core")}` : undefined}
        share={load?.cores ? load.busy_cores / load.cores : 0}
      />
      {!cluster && (
        <Meter
          label="Memory"
          text={memory ? `${sizeInWords(memory)} of ${sizeInWords(load.memory_bytes)}` : undefined}
          share={memory ? memory / load.memory_bytes : 0}
        />
      )}
    </div>
  );
}

function Slot({ run }: { run: Run }) {
  const speed = run.activity === "Training" && run.steps_per_second;
  return (
    <li>
      <Link to={`/runs/${run.id}`} className={classes.slot}>
        <Lamp color={run.stalled ? "orange" : "blue"} pulse={!run.stalled} />
        <span className={classes.name}>{run.name}</span>
        <span className={classes.note}>
          {run.stalled ? "Stalled" : speed ? `${count(speed)} steps/s` : run.activity}
        </span>
        <span className={classes.share}>{Math.floor(100 * run.progress)}%</span>
      </Link>
    </li>
  );
}

export function WorkerCard({ worker }: { worker: WorkerInfo }) {
  const { label, color } = STATES[worker.state];
  const files = worker.sources.map((source) => source.split(/[/\\]/).findLast(Boolean));
  return (
    <Panel role="region" aria-label={`Worker ${worker.name}`} className={classes.card}>
      <div className={classes.heading}>
        <Title order={2} size="h3" className={classes.name}>
          {worker.name}
        </Title>
        {worker.cluster && <Badge>Ray · {counted(worker.cluster.nodes, "node")}</Badge>}
        {worker.gpus > 0 && <Badge>{counted(worker.gpus, "GPU")}</Badge>}
        <Group gap={7} ml="auto" wrap="nowrap">
          <Lamp color={color} />
          <Text size="sm">{label}</Text>
        </Group>
      </div>
      <Meters worker={worker} />
      {files.length > 0 && (
        <p className={classes.remark} title={worker.sources.join("\n")}>
          Imports {files.join(", ")}
        </p>
      )}
      {worker.fault && (
        <div className={classes.remark}>
          <Failure message={worker.fault} />
        </div>
      )}
      <ul className={classes.rows}>
        {worker.runs.map((run) => (
          <Slot key={run.id} run={run} />
        ))}
      </ul>
    </Panel>
  );
}
