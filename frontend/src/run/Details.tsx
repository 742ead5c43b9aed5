import { Tabs } from "@mantine/core";
import {
  type Icon,
  IconColumns3,
  IconDeviceGamepad2,
  IconMap2,
  IconWind,
  IconZoomScan,
} from "@tabler/icons-react";
import { type ComponentType, useEffect, useRef } from "react";
import type { Run } from "../api/types";
import { Drive } from "../insight/Drive";
import { Inspector } from "../insight/Inspector";
import { Maps } from "../insight/Maps";
import { SideBySide } from "../insight/SideBySide";
import { StressTest } from "../insight/StressTest";
import { Blank } from "../ui/Blank";
import { useUrlState } from "../ui/useUrlState";
import { Diagnostics } from "./Diagnostics";
import { Evaluations } from "./Evaluations";
import { Log } from "./Log";
import classes from "./run.module.css";
import { Spec, Versions } from "./Spec";

interface Tab {
  id: string;
  title: string;
  Content: ComponentType<{ run: Run }>;
  /** Only the tools, which work on a snapshot, have one. */
  Icon?: Icon;
}

const DIAGNOSTICS: Tab = { id: "diagnostics", title: "Diagnostics", Content: Diagnostics };
const TABS: Tab[] = [
  DIAGNOSTICS,
  { id: "inspect", title: "Inspect", Content: Inspector, Icon: IconZoomScan },
  { id: "map", title: "Map", Content: Maps, Icon: IconMap2 },
  { id: "versus", title: "Side by side", Content: SideBySide, Icon: IconColumns3 },
  { id: "drive", title: "Take control", Content: Drive, Icon: IconDeviceGamepad2 },
  { id: "stress", title: "Stress", Content: StressTest, Icon: IconWind },
  { id: "evaluations", title: "Evaluations", Content: Evaluations },
  { id: "spec", title: "Spec", Content: Spec },
  { id: "versions", title: "Versions", Content: Versions },
  { id: "log", title: "Log", Content: Log },
];

export function Details({ run }: { run: Run }) {
  const [query, change] = useUrlState();
  const open = TABS.find(({ id }) => id === query.get("tab")) ?? DIAGNOSTICS;
  const top = useRef<HTMLDivElement>(null);
  const panel = useRef<HTMLDivElement>(null);
  // A tool needs the whole window, and the arrow keys.
  useEffect(() => {
    if (!open.Icon) return;
    top.current?.scrollIntoView();
    panel.current?.focus({ preventScroll: true });
  }, [open]);
  return (
    <Tabs
      ref={top}
      value={open.id}
      onChange={(tab) => change({ tab })}
      activateTabWithKeyboard={false}
      mt={6}
      mih={open.Icon ? "calc(100vh - 100px)" : 480}
    >
      <Tabs.List mb={14} className={classes.tabs}>
        {TABS.map(({ id, title, Icon }) => (
          <Tabs.Tab
            key={id}
            value={id}
            fw={550}
            leftSection={Icon && <Icon size={16} color="var(--deck-accent)" />}
          >
            {title}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Tabs.Panel key={open.id} ref={panel} value={open.id} tabIndex={-1}>
        {open.Icon && run.latest_snapshot === null ? (
          <Blank
            icon={open.Icon}
            title="No policy yet"
            text="This needs a snapshot of the agent."
          />
        ) : (
          <open.Content run={run} />
        )}
      </Tabs.Panel>
    </Tabs>
  );
}
