import { Button, Menu } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { type Selection, useReport } from "../api/comparison";
import { urls } from "../api/urls";
import { download, fileStem } from "../ui/download";

const FILES = {
  "runs.csv": "Results and settings (CSV)",
  "series.csv": "All recorded values (CSV)",
  "tensorboard.zip": "TensorBoard event files",
};

export function ExportMenu({ selection, name }: { selection: Selection; name: string }) {
  const report = useReport(selection);
  const save = (page: Blob) => download(page, `${fileStem(name)}-report.html`);
  const spec =
    "experiment" in selection
      ? urls.spec("experiments", selection.experiment)
      : !selection.runs[0].includes(",") && urls.spec("runs", selection.runs[0]);
  return (
    <Menu>
      <Menu.Target>
        <Button
          variant="default"
          leftSection={<IconDownload size={16} />}
          loading={report.isPending}
        >
          Export
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item onClick={() => report.mutate(undefined, { onSuccess: save })}>
          Report with video (HTML)
        </Menu.Item>
        {Object.entries(FILES).map(([file, label]) => (
          <Menu.Item key={file} component="a" href={urls.compared(file, selection)} download>
            {label}
          </Menu.Item>
        ))}
        {spec && (
          <Menu.Item component="a" href={spec} download>
            Spec (YAML)
          </Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
