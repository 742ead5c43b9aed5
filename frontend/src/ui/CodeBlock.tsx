import { ActionIcon, Box, CopyButton } from "@mantine/core";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import classes from "./ui.module.css";

interface Props {
  text: string;
  label: string;
  /** Its lines are not wrapped, and it opens at its end, where the cause is. */
  traceback?: boolean;
}

export function CodeBlock({ text, label, traceback }: Props) {
  return (
    <Box pos="relative">
      <pre
        className={traceback ? classes.traceback : classes.code}
        tabIndex={0}
        role="group"
        aria-label={label}
      >
        {text}
      </pre>
      {/* Browsers offer the clipboard only on localhost and over HTTPS. */}
      {window.isSecureContext && (
        <CopyButton value={text}>
          {({ copied, copy }) => (
            <ActionIcon
              pos="absolute"
              top={7}
              right={7}
              variant="subtle"
              color="gray"
              aria-label="Copy"
              onClick={copy}
            >
              {copied ? <IconCheck size={16} /> : <IconCopy size={16} />}
            </ActionIcon>
          )}
        </CopyButton>
      )}
    </Box>
  );
}
