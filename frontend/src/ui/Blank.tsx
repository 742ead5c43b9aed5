import { Button, Skeleton, type SkeletonProps, Stack, Text, ThemeIcon } from "@mantine/core";
import { type Icon, IconAlertTriangle } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { usePageTitle } from "./usePageTitle";

interface Props {
  icon: Icon;
  title: string;
  text?: ReactNode;
  /** It stands for a whole page. */
  tall?: boolean;
  children?: ReactNode;
}

/** Stands where content is absent, and says why. */
export function Blank({ icon: Symbol, title, text, tall, children }: Props) {
  usePageTitle(tall ? title : undefined);
  return (
    <Stack align="center" justify="center" gap={6} p="xl" mih={tall ? "60vh" : 0} ta="center">
      <ThemeIcon variant="light" color="gray" size={44} radius="xl" mb={4}>
        <Symbol size={22} stroke={1.6} />
      </ThemeIcon>
      <Text component={tall ? "h1" : "p"} fw={600}>
        {title}
      </Text>
      <Text size="sm" c="dimmed" maw={440} mb={children ? 8 : 0} style={{ textWrap: "balance" }}>
        {text}
      </Text>
      {children}
    </Stack>
  );
}

interface Query {
  error: Error | null;
  refetch: () => unknown;
}

export function LoadFailure({ query }: { query: Query }) {
  return (
    <Blank icon={IconAlertTriangle} title="This could not be loaded" text={query.error?.message}>
      <Button variant="default" size="xs" onClick={() => query.refetch()}>
        Try again
      </Button>
    </Blank>
  );
}

/** Stands in for a query's data: a placeholder while it loads, or the reason why it cannot. */
export function Awaited({ query, ...placeholder }: { query: Query } & SkeletonProps) {
  return query.error ? <LoadFailure query={query} /> : <Skeleton {...placeholder} />;
}
