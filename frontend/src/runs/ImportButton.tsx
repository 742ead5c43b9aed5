import { Button, FileButton } from "@mantine/core";
import { IconFileImport } from "@tabler/icons-react";
import { useRef } from "react";
import { useNavigate } from "react-router";
import { useImportRun } from "../api/runs";

export function ImportButton() {
  const upload = useImportRun();
  const navigate = useNavigate();
  // Without this, the same file could not be chosen twice.
  const reset = useRef<() => void>(null);
  function send(file: File | null) {
    if (!file) return;
    upload.mutate(file, {
      onSuccess: ({ id }) => navigate(`/runs/${id}`),
      onSettled: () => reset.current?.(),
    });
  }
  return (
    <FileButton onChange={send} resetRef={reset} accept=".zip,application/zip">
      {(props) => (
        <Button
          {...props}
          variant="default"
          leftSection={<IconFileImport size={16} />}
          loading={upload.isPending}
        >
          Import
        </Button>
      )}
    </FileButton>
  );
}
