import { Alert, Stack } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { CodeBlock } from "./CodeBlock";

interface Props {
  title?: string;
  message: ReactNode;
  traceback?: string | null;
}

export function Failure({ title, message, traceback }: Props) {
  return (
    <Alert
      color="red"
      icon={<IconAlertTriangle />}
      title={title}
      styles={{ body: { minWidth: 0 } }}
    >
      <Stack gap="xs">
        {message}
        {traceback && <CodeBlock text={traceback} label="Traceback" traceback />}
      </Stack>
    </Alert>
  );
}
