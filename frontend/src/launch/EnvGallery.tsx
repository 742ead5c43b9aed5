import { Alert, Button, Chip, Group, Skeleton, Stack, Text, TextInput, Title } from "@mantine/core";
import { IconPackage, IconSearch, IconSearchOff } from "@tabler/icons-react";
import { useState } from "react";
import { useEnvs } from "../api/catalog";
import { Blank, LoadFailure } from "../ui/Blank";
import { withCode } from "../ui/withCode";
import { EnvCard } from "./EnvCard";
import { familiesOf } from "./families";
import classes from "./launch.module.css";

const FIRST_CARDS = 12;

interface Props {
  selected: string | undefined;
  onChoose: (id: string) => void;
}

export function EnvGallery({ selected, onChoose }: Props) {
  const query = useEnvs();
  const [search, setSearch] = useState("");
  const [only, setOnly] = useState<string>();
  if (query.error && !query.data) return <LoadFailure query={query} />;
  if (!query.data?.length) {
    return (
      <div className={classes.envs}>
        {[0, 1, 2, 3, 4, 5].map((key) => (
          <Skeleton key={key} h={280} />
        ))}
      </div>
    );
  }
  const families = familiesOf(query.data, search);
  const narrowed = families.some(({ name }) => name === only);
  const shown = narrowed ? families.filter(({ name }) => name === only) : families;
  return (
    <Stack gap="lg">
      <Group gap={6}>
        <TextInput
          type="search"
          aria-label="Search environments"
          placeholder="Search environments"
          leftSection={<IconSearch size={16} />}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          w={{ base: "100%", xs: 300 }}
          mr={6}
        />
        {families.map(({ name }) => (
          <Chip
            key={name}
            variant="outline"
            checked={name === only}
            onChange={(on) => setOnly(on ? name : undefined)}
          >
            {name}
          </Chip>
        ))}
      </Group>
      {!families.length && (
        <Blank
          icon={IconSearchOff}
          title="No environment matches"
          text="To bring your own, start Gymdeck with --import my_env.py."
        />
      )}
      {shown.map(({ name, envs, unavailable }) => (
        <Stack key={name} gap="xs">
          <Title order={3}>
            {name}{" "}
            <Text span inherit c="dimmed" fw={400} ml={4}>
              {envs.length}
            </Text>
          </Title>
          {unavailable && (
            <Alert color="yellow" p="xs" icon={<IconPackage size={18} />} role="note">
              {withCode(unavailable)}
            </Alert>
          )}
          <div className={classes.envs}>
            {envs.slice(0, narrowed ? undefined : FIRST_CARDS).map((env) => (
              <EnvCard
                key={env.id}
                env={env}
                explained={Boolean(unavailable)}
                selected={env.id === selected}
                onClick={() => onChoose(env.id)}
              />
            ))}
          </div>
          {!narrowed && envs.length > FIRST_CARDS && (
            <Button variant="default" size="xs" mr="auto" onClick={() => setOnly(name)}>
              Show all {envs.length}
            </Button>
          )}
        </Stack>
      ))}
    </Stack>
  );
}
