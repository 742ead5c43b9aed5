import { Loader, Skeleton, Text } from "@mantine/core";
import { IconPlayerPlayFilled } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { useEnvs, usePresets } from "../api/catalog";
import { useLaunch } from "../api/runs";
import type { PresetInfo } from "../api/types";
import { EnvPicture } from "../catalog/EnvPicture";
import { useAlgorithmTitle } from "../catalog/useAlgorithmTitle";
import { LoadFailure } from "../ui/Blank";
import { Choice } from "../ui/Panel";
import classes from "./home.module.css";

function Card({ preset, compact }: { preset: PresetInfo; compact: boolean }) {
  const launch = useLaunch();
  const navigate = useNavigate();
  const titleOf = useAlgorithmTitle();
  const start = () =>
    launch.mutate(
      { preset: preset.id, ...preset.showcase?.request },
      { onSuccess: (run) => navigate(`/runs/${run.id}`) },
    );
  return (
    <Choice className={classes.card} onClick={launch.isPending ? undefined : start}>
      <div className={classes.picture}>
        <EnvPicture env={preset.env} eager />
      </div>
      <div className={classes.words}>
        <Text fw={600} size={compact ? "sm" : "lg"} lh={1.25} truncate={compact}>
          {preset.showcase?.title}
        </Text>
        {!compact && (
          <Text size="sm" c="dimmed" flex={1} mt={4} mb="sm">
            {preset.description}
          </Text>
        )}
        <Text size="xs" c="dimmed" truncate pr={compact ? 0 : 40}>
          {preset.env} · {titleOf(preset.algorithm)}
        </Text>
      </div>
      <span className={classes.play}>
        {launch.isPending ? (
          <Loader size={14} color="currentColor" />
        ) : (
          <IconPlayerPlayFilled size={13} />
        )}
      </span>
    </Choice>
  );
}

/** The presets that one click starts. */
export function Showcase({ compact = false }) {
  const presets = usePresets();
  const envs = useEnvs().data;
  if (presets.error && !presets.data) return <LoadFailure query={presets} />;
  const shown = (presets.data ?? [])
    .filter(
      ({ showcase, env }) =>
        showcase && envs?.some(({ id, unavailable }) => id === env && !unavailable),
    )
    .toSorted((one, other) => (one.showcase?.order ?? 0) - (other.showcase?.order ?? 0));
  // The catalog is empty until the first worker has started.
  const waiting = !presets.data?.length || !envs;
  return (
    <div className={compact ? classes.strip : classes.gallery}>
      {waiting && [0, 1, 2, 3].map((key) => <Skeleton key={key} h={compact ? 60 : 340} />)}
      {shown.map((preset) => (
        <Card key={preset.id} preset={preset} compact={compact} />
      ))}
    </div>
  );
}
