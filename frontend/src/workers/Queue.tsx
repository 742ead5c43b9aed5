import { Button, VisuallyHidden } from "@mantine/core";
import { IconListCheck } from "@tabler/icons-react";
import { useState } from "react";
import type { Run } from "../api/types";
import { type Destination, useMoveInQueue, useQueue } from "../api/workers";
import { Awaited, Blank } from "../ui/Blank";
import { counted } from "../ui/format";
import { Sheet } from "../ui/Sheet";
import { QueuedRun } from "./QueuedRun";
import classes from "./workers.module.css";

const PAGE = 50;
const MOST = 1000;

function List({ runs, total, limit }: { runs: Run[]; total: number; limit: number }) {
  const moveInQueue = useMoveInQueue(limit);
  const [dragged, setDragged] = useState<Run>();
  const [target, setTarget] = useState<number>();
  const [news, setNews] = useState("");
  const origin = runs.findIndex((run) => run.id === dragged?.id);

  function move(run: Run, destination: Destination) {
    const position = moveInQueue(run.id, destination);
    if (position) setNews(`${run.name} is now number ${position} of ${total}.`);
  }

  function landing(index: number) {
    if (index !== target || origin < 0 || index === origin) return undefined;
    return index < origin ? "above" : "below";
  }

  return (
    <>
      <ol className={classes.rows}>
        {runs.map((run, index) => (
          <QueuedRun
            key={run.id}
            run={run}
            position={index + 1}
            last={runs.length}
            onMove={(destination) => move(run, destination)}
            data-dragged={index === origin || undefined}
            data-landing={landing(index)}
            onDragStart={(event) => {
              // Safari starts no drag that carries nothing.
              event.dataTransfer.setData("text/plain", run.name);
              event.dataTransfer.effectAllowed = "move";
              setDragged(run);
            }}
            onDragOver={(event) => {
              if (dragged) event.preventDefault();
              setTarget(index);
            }}
            onDrop={(event) => {
              event.preventDefault();
              if (dragged) move(dragged, () => index + 1);
            }}
            onDragEnd={() => setDragged(undefined)}
          />
        ))}
      </ol>
      <VisuallyHidden role="status">{news}</VisuallyHidden>
    </>
  );
}

export function Queue() {
  const [limit, setLimit] = useState(PAGE);
  const queue = useQueue(limit);
  const page = queue.data;
  return (
    <Sheet
      title="Queue"
      text={
        page?.total
          ? `${counted(page.total, "run")} · a free slot goes to the first that fits it`
          : ""
      }
    >
      {!page && <Awaited query={queue} h={140} radius={0} />}
      {page?.total === 0 && (
        <Blank
          icon={IconListCheck}
          title="Nothing is waiting"
          text="When all slots are taken, further runs line up here."
        />
      )}
      {page && <List {...page} limit={limit} />}
      {page && page.total > limit && limit < MOST && (
        <Button variant="subtle" fullWidth radius={0} onClick={() => setLimit(limit + PAGE)}>
          Show more
        </Button>
      )}
    </Sheet>
  );
}
