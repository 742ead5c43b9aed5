import {
  ActionIcon,
  Alert,
  Badge,
  Code,
  Skeleton,
  Stack,
  Text,
  ThemeIcon,
  Tooltip,
} from "@mantine/core";
import { modals } from "@mantine/modals";
import { IconEye, IconShare2 } from "@tabler/icons-react";
import { useWatchToken } from "../api/session";
import { isLoopback } from "../api/urls";
import { CodeBlock } from "../ui/CodeBlock";
import { Failure } from "../ui/Failure";
import { OwnerOnly } from "./OwnerOnly";

function WatchLink() {
  const { data, error } = useWatchToken();
  const { origin, pathname, search, hostname } = window.location;
  return (
    <Stack gap="sm">
      <Text size="sm">
        Whoever opens this link sees this page and all runs, with curves and video, and can change
        nothing. It works until the server&apos;s token changes.
      </Text>
      {data && (
        <CodeBlock label="Watch-only link" text={`${origin}${pathname}${search}#token=${data}`} />
      )}
      {error ? <Failure message={error.message} /> : !data && <Skeleton h={64} />}
      {isLoopback() && (
        <Alert color="yellow" title="This address works on this computer only">
          For others, start with <Code>gymdeck serve --host 0.0.0.0</Code>, and put this
          computer&apos;s name or address in place of {hostname}.
        </Alert>
      )}
    </Stack>
  );
}

export const openWatchLink = () =>
  modals.open({ title: "Share a watch-only link", children: <WatchLink /> });

/** For the page header: the owner's way to the link, or the watcher's reminder. */
export function Share() {
  const label = "Share a watch-only link";
  const reminder = (
    <>
      <Badge color="gray" leftSection={<IconEye size={12} />} flex="none" visibleFrom="xs">
        Watching
      </Badge>
      <ThemeIcon variant="light" color="gray" hiddenFrom="xs" role="img" aria-label="Watching">
        <IconEye size={16} />
      </ThemeIcon>
    </>
  );
  return (
    <OwnerOnly otherwise={reminder}>
      <Tooltip label={label}>
        <ActionIcon
          variant="subtle"
          color="gray"
          size="lg"
          visibleFrom="xs"
          aria-label={label}
          onClick={openWatchLink}
        >
          <IconShare2 size={18} />
        </ActionIcon>
      </Tooltip>
    </OwnerOnly>
  );
}
