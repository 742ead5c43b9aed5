import { Anchor, Text } from "@mantine/core";
import { IconGitFork } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { runQuery } from "../api/runs";
import type { Run } from "../api/types";
import { count } from "../ui/format";

export function Lineage({ parent }: { parent: NonNullable<Run["parent"]> }) {
  // It may have been deleted, or have stayed on the server that this run was exported from.
  const { data, error } = useQuery(runQuery(parent.id));
  return (
    <Text size="sm" c="dimmed" style={{ overflowWrap: "anywhere" }}>
      <IconGitFork size={14} style={{ verticalAlign: -2 }} /> Forked from{" "}
      {data && !error ? (
        <Anchor underline="always" inherit component={Link} to={`/runs/${parent.id}`}>
          {data.name}
        </Anchor>
      ) : (
        parent.name
      )}{" "}
      at step {count(parent.at.step)}
      {parent.snapshot !== null && `, with the weights of snapshot #${parent.snapshot}`}
    </Text>
  );
}
