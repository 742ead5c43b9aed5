import { Button, Group, NativeSelect, Stack, Text, Title } from "@mantine/core";
import { useState } from "react";
import { problemsOf } from "../api/client";
import { useEvaluate } from "../api/results";
import type { EvaluationRequest } from "../api/types";
import { Failure } from "../ui/Failure";
import { Form } from "../ui/Form";
import { counted, measure } from "../ui/format";
import { Panel } from "../ui/Panel";
import { messageAt } from "../ui/problems";
import { ValueInput } from "../ui/ValueInput";

export function Evaluate({ id, snapshots }: { id: string; snapshots: number[] }) {
  const evaluate = useEvaluate(id);
  const [snapshot, setSnapshot] = useState("best");
  const [episodes, setEpisodes] = useState<unknown>(20);
  const [seed, setSeed] = useState<unknown>(0);
  const { data: result, error } = evaluate;
  const problems = problemsOf(error);
  const choices = [
    { value: "best", label: "Best" },
    { value: "latest", label: "Latest" },
    ...snapshots.map((each) => ({ value: String(each), label: `#${each}` })),
  ];
  const request = { snapshot: /^\d/.test(snapshot) ? Number(snapshot) : snapshot, episodes, seed };
  return (
    <Panel p="md">
      <Form onSubmit={() => evaluate.mutate(request as EvaluationRequest)}>
        <Stack gap={2}>
          <Title order={3}>Test a snapshot</Title>
          <Text size="xs" c="dimmed">
            Plays episodes without exploration, from seeds that training never uses.
          </Text>
        </Stack>
        <Group grow align="start" gap="xs">
          <NativeSelect
            label="Snapshot"
            data={choices}
            value={snapshot}
            onChange={(event) => setSnapshot(event.target.value)}
          />
          <ValueInput
            label="Episodes"
            value={episodes}
            onChange={setEpisodes}
            error={messageAt(problems, "episodes")}
          />
          <ValueInput
            label="First seed"
            value={seed}
            onChange={setSeed}
            error={messageAt(problems, "seed")}
          />
        </Group>
        <Button type="submit" variant="light" loading={evaluate.isPending}>
          Evaluate
        </Button>
        {error && !messageAt(problems, "episodes", "seed") && <Failure message={error.message} />}
        {result && (
          <div role="status">
            <Text fz={28} fw={600} lh={1.2}>
              {measure(result.mean)}
            </Text>
            <Text size="sm" c="dimmed">
              Mean return of snapshot #{result.snapshot} over{" "}
              {counted(result.returns.length, "episode")}. Standard deviation {measure(result.std)},
              lowest {measure(Math.min(...result.returns))}, highest{" "}
              {measure(Math.max(...result.returns))}.
              {result.capped > 0 && ` ${counted(result.capped, "episode")} had to be cut short.`}
            </Text>
          </div>
        )}
      </Form>
    </Panel>
  );
}
