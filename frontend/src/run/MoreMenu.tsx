import { ActionIcon, Menu } from "@mantine/core";
import { IconDots, IconDownload, IconFileZip, IconShare2, IconTrash } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import type { Run } from "../api/types";
import { urls } from "../api/urls";
import { dialogs } from "../runs/dialogs";
import { OwnerOnly } from "../session/OwnerOnly";
import { openWatchLink } from "../session/Share";

export function MoreMenu({ run }: { run: Run }) {
  const navigate = useNavigate();
  const downloads = [
    ["Download episodes (CSV)", urls.episodes(run.id)],
    ["All recorded values (CSV)", urls.compared("series.csv", { runs: run.id })],
    ["TensorBoard event files", urls.compared("tensorboard.zip", { runs: run.id })],
    ["Report with video (HTML)", urls.compared("report.html", { runs: run.id })],
    ["Spec (YAML)", urls.spec("runs", run.id)],
  ];
  return (
    <Menu>
      <Menu.Target>
        <ActionIcon variant="default" size={36} aria-label="More actions">
          <IconDots size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {downloads.map(([label, href]) => (
          <Menu.Item
            key={label}
            leftSection={<IconDownload size={16} />}
            component="a"
            href={href}
            download
          >
            {label}
          </Menu.Item>
        ))}
        <OwnerOnly>
          <Menu.Item
            leftSection={<IconFileZip size={16} />}
            component="a"
            href={urls.archive(run.id)}
            download
          >
            Export the whole run (ZIP)
          </Menu.Item>
          <Menu.Divider />
          <Menu.Item leftSection={<IconShare2 size={16} />} onClick={openWatchLink}>
            Share a watch-only link…
          </Menu.Item>
          <Menu.Item
            c="var(--mantine-color-error)"
            leftSection={<IconTrash size={16} />}
            onClick={() => dialogs.delete([run], () => navigate("/", { replace: true }))}
          >
            Delete…
          </Menu.Item>
        </OwnerOnly>
      </Menu.Dropdown>
    </Menu>
  );
}
