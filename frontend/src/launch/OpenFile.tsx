import { Button, FileButton, Modal, Stack } from "@mantine/core";
import { IconFileUpload, IconPlayerPlayFilled } from "@tabler/icons-react";
import { useRef } from "react";
import { useNavigate } from "react-router";
import { useLaunchAny, useSpecFile } from "../api/specs";
import { CodeBlock } from "../ui/CodeBlock";
import { Refusal } from "./Refusal";

/** Shows how a spec file was read, and launches it. */
export function OpenFile() {
  const navigate = useNavigate();
  const read = useSpecFile();
  const launch = useLaunchAny();
  const forget = useRef<() => void>(null);
  const { data: content } = read;
  const error = read.error ?? launch.error;
  function close() {
    read.reset();
    launch.reset();
    // Or choosing the same file again, once it is mended, would be no change.
    forget.current?.();
  }
  return (
    <>
      <FileButton
        accept=".yaml,.yml,.json,.txt"
        resetRef={forget}
        onChange={(file) => file && read.mutate(file)}
      >
        {(props) => (
          <Button
            {...props}
            variant="default"
            leftSection={<IconFileUpload size={16} />}
            loading={read.isPending}
          >
            From a file
          </Button>
        )}
      </FileButton>
      <Modal
        opened={Boolean(content ?? error)}
        onClose={close}
        title={read.variables?.name}
        size="lg"
      >
        <Stack>
          {content && <CodeBlock label="Request" text={JSON.stringify(content.request, null, 2)} />}
          {error && <Refusal error={error} />}
          {content && (
            <Button
              leftSection={<IconPlayerPlayFilled size={15} />}
              loading={launch.isPending}
              onClick={() => launch.mutate(content, { onSuccess: (path) => navigate(path) })}
            >
              Launch this {content.kind}
            </Button>
          )}
        </Stack>
      </Modal>
    </>
  );
}
