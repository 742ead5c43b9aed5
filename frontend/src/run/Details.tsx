import { Tabs } from "@mantine/core";
import type { Run } from "../api/types";
import { useUrlState } from "../ui/useUrlState";
import { Diagnostics } from "./Diagnostics";
import { Evaluations } from "./Evaluations";
import { Log } from "./Log";
import { Spec, Versions } from "./Spec";

const TABS = [
  { id: "diagnostics", title: "Diagnostics", Content: Diagnostics },
  { id: "evaluations", title: "Evaluations", Content: Evaluations },
  { id: "spec", title: "Spec", Content: Spec },
  { id: "versions", title: "Versions", Content: Versions },
  { id: "log", title: "Log", Content: Log },
];

export function Details({ run }: { run: Run }) {
  const [query, change] = useUrlState();
  const open = TABS.find(({ id }) => id === query.get("tab"))?.id ?? "diagnostics";
  return (
    <Tabs value={open} onChange={(tab) => change({ tab })} keepMounted={false} mt={6} mih={480}>
      <Tabs.List mb={14}>
        {TABS.map(({ id, title }) => (
          <Tabs.Tab key={id} value={id} fw={550} px={{ base: 8, sm: "md" }}>
            {title}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {TABS.map(({ id, Content }) => (
        <Tabs.Panel key={id} value={id}>
          <Content run={run} />
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
