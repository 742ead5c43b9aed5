import { Box, Button, Group, Stack, Text, Title } from "@mantine/core";
import { IconGitCompare } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Selection } from "../api/comparison";
import { Blank } from "../ui/Blank";
import { counted } from "../ui/format";
import { usePageTitle } from "../ui/usePageTitle";
import { useUrlState } from "../ui/useUrlState";
import { Comparison } from "./Comparison";
import { ExportMenu } from "./ExportMenu";

export const comparePath = (runs: { id: string }[]) =>
  `/compare?runs=${runs.map(({ id }) => id).join(",")}`;

export function ComparePage() {
  usePageTitle("Compare");
  const [address] = useUrlState();
  const ids = [...new Set(address.get("runs")?.split(",").filter(Boolean))];
  if (!ids.length) {
    const text = "Tick some in the list of runs, and choose Compare.";
    return (
      <Blank icon={IconGitCompare} title="No runs are selected" text={text} tall>
        <Button component={Link} to="/" variant="default">
          Go to the runs
        </Button>
      </Blank>
    );
  }
  const selection: Selection = { runs: [ids.join(",")] };
  return (
    <Stack gap={16}>
      <Group justify="space-between" wrap="nowrap">
        <Box flex={1}>
          <Title>Compare</Title>
          <Text size="sm" c="dimmed">
            {counted(ids.length, "run")}, grouped by everything but the seed
          </Text>
        </Box>
        <ExportMenu selection={selection} name="Comparison" />
      </Group>
      <Comparison key={selection.runs[0]} selection={selection} />
    </Stack>
  );
}
