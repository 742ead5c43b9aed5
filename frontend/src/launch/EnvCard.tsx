import { Text } from "@mantine/core";
import type { EnvInfo, Fit } from "../api/types";
import { EnvPicture } from "../catalog/EnvPicture";
import { count, measure } from "../ui/format";
import { Choice } from "../ui/Panel";
import classes from "./launch.module.css";

export function EnvFacts({ env, fit }: { env: EnvInfo; fit?: Fit }) {
  const facts = {
    Sees: fit?.observations ?? env.observations,
    Acts: fit?.actions ?? env.actions,
    Goal: env.goal === null ? null : measure(env.goal),
    Limit: fit && env.time_limit && `${count(env.time_limit)} steps`,
  };
  return (
    <span className={classes.facts}>
      {Object.entries(facts).map(
        ([name, fact]) =>
          fact && (
            <span key={name}>
              <i>{name}</i>
              {fact}
            </span>
          ),
      )}
    </span>
  );
}

interface Props {
  env: EnvInfo;
  /** Why it is unavailable stands above it already. */
  explained: boolean;
  selected: boolean;
  onClick: () => void;
}

export function EnvCard({ env, explained, selected, onClick }: Props) {
  return (
    <Choice
      className={classes.env}
      selected={selected}
      disabled={Boolean(env.unavailable)}
      aria-description={explained ? (env.unavailable ?? undefined) : undefined}
      onClick={onClick}
    >
      {!env.unavailable && <EnvPicture env={env.id} />}
      <span className={classes.envWords}>
        <Text span fw={600} size="sm">
          {env.id}
        </Text>
        <Text span size="xs" c="dimmed" lineClamp={3}>
          {env.description}
        </Text>
        {env.unavailable ? (
          <Text span size="xs" mt="auto" pt={6} fw={500} c="var(--deck-ink)">
            {explained ? "Unavailable" : env.unavailable}
          </Text>
        ) : (
          <EnvFacts env={env} />
        )}
      </span>
    </Choice>
  );
}
