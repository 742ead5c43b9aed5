import { Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Panel } from "./Panel";
import classes from "./ui.module.css";

/** A panel under a title and a few words. */
export function Sheet(props: { title: string; text?: ReactNode; children: ReactNode }) {
  return (
    <Panel role="region" aria-label={props.title} className={classes.sheet}>
      <div className={classes.heading}>
        <Title order={2} size="h3">
          {props.title}
        </Title>
        <Text size="xs" c="dimmed">
          {props.text}
        </Text>
      </div>
      {props.children}
    </Panel>
  );
}
