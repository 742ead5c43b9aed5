import { Anchor, Checkbox, Group, Progress, Table, Text, UnstyledButton } from "@mantine/core";
import { IconArrowDown, IconArrowUp, IconCircleCheckFilled } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { RunFilter } from "../api/runs";
import type { Run } from "../api/types";
import { useAlgorithmTitle } from "../catalog/useAlgorithmTitle";
import { StatusBadge } from "../runs/StatusBadge";
import { Tags } from "../runs/Tags";
import { DataTable } from "../ui/DataTable";
import { count, dateAndTime, duration, measure } from "../ui/format";
import classes from "./home.module.css";
import type { RunFilterState } from "./useRunFilter";

interface Column {
  title: string;
  sort?: RunFilter["sort"];
  /** Numbers stand on the right, and sort from the largest down. */
  numeric?: boolean;
  from?: "sm" | "md" | "lg";
  cell: (run: Run, filter: RunFilterState) => ReactNode;
}

function Name({ run, filter }: { run: Run; filter: RunFilterState }) {
  return (
    <Group gap={6}>
      <Anchor component={Link} to={`/runs/${run.id}`} className={classes.name} title={run.name}>
        {run.name}
      </Anchor>
      {run.tags.map((tag) => (
        <UnstyledButton
          key={tag}
          display="flex"
          aria-label={`Show runs tagged ${tag}`}
          onClick={() => filter.set("tag", tag)}
        >
          <Tags tags={[tag]} />
        </UnstyledButton>
      ))}
    </Group>
  );
}

const Algorithm = ({ id }: { id: string }) => useAlgorithmTitle()(id);

function Score({ run }: { run: Run }) {
  return (
    <Group gap={5} justify="end" wrap="nowrap">
      {run.solved && <IconCircleCheckFilled size={15} color="var(--deck-accent)" title="Solved" />}
      <Text
        span
        inherit
        fw={run.score === null ? 400 : 600}
        c={run.score === null ? "dimmed" : undefined}
      >
        {measure(run.score)}
      </Text>
    </Group>
  );
}

const spent = (run: Run) => (
  <Group gap="xs" justify="end" wrap="nowrap">
    {run.status === "running" && (
      <Progress value={run.progress * 100} size={4} w={48} aria-label="Budget spent" />
    )}
    {count(run.steps)}
  </Group>
);

const COLUMNS: Column[] = [
  { title: "Name", sort: "name", cell: (run, filter) => <Name run={run} filter={filter} /> },
  { title: "Status", sort: "status", cell: (run) => <StatusBadge run={run} /> },
  { title: "Environment", sort: "env", from: "md", cell: (run) => run.spec.env },
  {
    title: "Algorithm",
    sort: "algorithm",
    from: "md",
    cell: (run) => <Algorithm id={run.spec.algorithm} />,
  },
  { title: "Steps", sort: "steps", numeric: true, from: "sm", cell: spent },
  {
    title: "Time",
    sort: "seconds",
    numeric: true,
    from: "lg",
    cell: (run) => duration(run.seconds),
  },
  {
    title: "Recent return",
    numeric: true,
    from: "sm",
    cell: (run) => measure(run.recent_return),
  },
  { title: "Score", sort: "score", numeric: true, cell: (run) => <Score run={run} /> },
  {
    title: "Created",
    sort: "created_at",
    numeric: true,
    from: "md",
    cell: (run) => dateAndTime(run.created_at),
  },
];

function Heading({ column, filter }: { column: Column; filter: RunFilterState }) {
  const { title, sort, numeric, from } = column;
  if (!sort) {
    return (
      <Table.Th visibleFrom={from} ta="right">
        {title}
      </Table.Th>
    );
  }
  const order = { [sort]: "ascending" as const, [`-${sort}`]: "descending" as const }[filter.sort];
  const descend = order ? order === "ascending" : numeric;
  const Arrow = order === "ascending" ? IconArrowUp : IconArrowDown;
  return (
    <Table.Th aria-sort={order} visibleFrom={from} ta={numeric ? "right" : "left"}>
      <UnstyledButton
        className={classes.heading}
        onClick={() => filter.set("sort", descend ? `-${sort}` : sort)}
      >
        {title}
        {order && <Arrow size={13} />}
      </UnstyledButton>
    </Table.Th>
  );
}

interface Props {
  runs: Run[];
  filter: RunFilterState;
  selection: string[];
  setSelection: (ids: string[]) => void;
}

export function RunTable({ runs, filter, selection, setSelection }: Props) {
  const ids = runs.map((run) => run.id);
  const all = ids.every((id) => selection.includes(id));
  const some = ids.some((id) => selection.includes(id));
  const toggle = (id: string) =>
    setSelection(
      selection.includes(id) ? selection.filter((each) => each !== id) : [...selection, id],
    );
  const head = (
    <>
      <Table.Th w={36}>
        <Checkbox
          size="xs"
          radius="sm"
          aria-label="Select all on this page"
          checked={all}
          indeterminate={some && !all}
          onChange={() => setSelection(all ? [] : ids)}
        />
      </Table.Th>
      {COLUMNS.map((column) => (
        <Heading key={column.title} column={column} filter={filter} />
      ))}
    </>
  );
  return (
    <DataTable
      label="Runs"
      head={head}
      highlightOnHover
      verticalSpacing={10}
      className={classes.table}
    >
      {runs.map((run) => (
        <Table.Tr key={run.id} mod={{ selected: selection.includes(run.id) }}>
          <Table.Td>
            <Checkbox
              size="xs"
              radius="sm"
              aria-label={`Select ${run.name}`}
              checked={selection.includes(run.id)}
              onChange={() => toggle(run.id)}
            />
          </Table.Td>
          {COLUMNS.map(({ title, from, numeric, cell }) => (
            <Table.Td key={title} visibleFrom={from} ta={numeric ? "right" : "left"}>
              {cell(run, filter)}
            </Table.Td>
          ))}
        </Table.Tr>
      ))}
    </DataTable>
  );
}
