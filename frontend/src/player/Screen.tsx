import { Button, Loader, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { CodeBlock } from "../ui/CodeBlock";
import { AnsiText } from "./AnsiText";
import classes from "./player.module.css";
import { Traces } from "./Traces";
import type { PlayerState } from "./usePlayer";

interface Props {
  player: Pick<PlayerState, "canvas" | "frames" | "error" | "retry">;
  /** Why nothing plays, where nothing is expected to. */
  idle?: string;
  compact?: boolean;
  children?: ReactNode;
}

function Content({ player: { frames, error, retry }, idle, compact }: Props) {
  const frame = frames.at(-1);
  if (error) {
    return (
      <Stack gap="xs" align="center" className={classes.message}>
        <Text size="sm">{error.message}</Text>
        {!compact && error.traceback && (
          <CodeBlock text={error.traceback} label="Player traceback" traceback />
        )}
        {!compact && (
          <Button size="xs" variant="default" onClick={retry}>
            Try again
          </Button>
        )}
      </Stack>
    );
  }
  if (!frame) {
    return (
      <Stack gap="xs" align="center" className={classes.message}>
        {!idle && <Loader size="sm" color="gray" />}
        <Text size="sm" c="dimmed">
          {idle ?? "Starting the player"}
        </Text>
      </Stack>
    );
  }
  if (frame.image) return null;
  return frame.text ? <AnsiText text={frame.text} /> : <Traces frames={frames} compact={compact} />;
}

/** The picture of a played episode, or else its text or traces. */
export function Screen(props: Props) {
  const { canvas, frames } = props.player;
  return (
    <div className={classes.screen}>
      <canvas
        ref={canvas}
        role="img"
        aria-label="The agent playing"
        hidden={!frames.at(-1)?.image}
      />
      <Content {...props} />
      {props.children}
    </div>
  );
}
