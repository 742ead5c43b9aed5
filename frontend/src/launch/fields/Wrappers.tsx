import { ActionIcon, Badge, Button, CloseButton, Group, Input, Menu, Text } from "@mantine/core";
import { IconArrowDown, IconArrowUp, IconPlus } from "@tabler/icons-react";
import equal from "fast-deep-equal";
import { useWrappers } from "../../api/catalog";
import type { Problem, Settings } from "../../api/types";
import { isAt, messageAt } from "../../ui/problems";
import classes from "./fields.module.css";
import { Row } from "./Row";
import { fieldsOf } from "./schema";
import { SchemaFields } from "./SchemaFields";

interface Props {
  value: Settings[] | undefined;
  preset: Settings[];
  onChange: (value: Settings[] | undefined) => void;
  problems: Problem[];
}

export function Wrappers({ value, preset, onChange, problems }: Props) {
  const catalog = useWrappers().data ?? [];
  const wrappers = value ?? preset;
  const update = (next: Settings[]) => onChange(equal(next, preset) ? undefined : next);
  const general = problems.filter((problem) => problem.field === "wrappers");

  function card(wrapper: Settings, index: number) {
    const info = catalog.find(({ id }) => id === wrapper.name);
    const title = info?.title ?? String(wrapper.name);
    const path = `wrappers.${index}`;
    const fields = fieldsOf(info?.params_schema ?? {}).filter(({ name }) => name !== "name");
    const others = problems.filter(
      (problem) => !fields.some(({ name }) => isAt(problem, `${path}.${name}`)),
    );
    const error = messageAt(others, path);
    const moveTo = (place: number) =>
      update(wrappers.toSpliced(index, 1).toSpliced(place, 0, wrapper));
    return (
      <div key={index} className={classes.wrapper} role="group" aria-label={title}>
        <Group gap={4} wrap="nowrap">
          <Text size="sm" fw={600}>
            {index + 1}. {title}
          </Text>
          {info?.training_only && (
            <Badge color="gray" size="sm" ml={4}>
              training only
            </Badge>
          )}
          <ActionIcon
            variant="subtle"
            color="gray"
            ml="auto"
            aria-label="Move up"
            disabled={index === 0}
            onClick={() => moveTo(index - 1)}
          >
            <IconArrowUp size={16} />
          </ActionIcon>
          <ActionIcon
            variant="subtle"
            color="gray"
            aria-label="Move down"
            disabled={index === wrappers.length - 1}
            onClick={() => moveTo(index + 1)}
          >
            <IconArrowDown size={16} />
          </ActionIcon>
          <CloseButton
            aria-label={`Remove ${title}`}
            onClick={() => update(wrappers.toSpliced(index, 1))}
          />
        </Group>
        <Text size="xs" c="dimmed" mb={8}>
          {info?.description}
        </Text>
        {error && <Input.Error mb={8}>{error}</Input.Error>}
        <SchemaFields
          fields={fields}
          path={path}
          values={wrapper}
          defaults={{}}
          problems={problems}
          onChange={(next) => update(wrappers.with(index, next))}
        />
      </div>
    );
  }

  return (
    <Row
      wide
      label="Wrappers"
      description="Change what the agent sees, does or is rewarded for. They apply in this order."
      onReset={value && (() => onChange(undefined))}
      error={messageAt(general, "wrappers")}
    >
      {wrappers.map(card)}
      <Menu
        width={340}
        position="bottom-start"
        menuItemTabIndex={0}
        middlewares={{ flip: true, shift: true, size: true }}
      >
        <Menu.Target>
          <Button size="xs" variant="default" mr="auto" leftSection={<IconPlus size={14} />}>
            Add wrapper
          </Button>
        </Menu.Target>
        <Menu.Dropdown style={{ overflowY: "auto" }}>
          {catalog.map(({ id, title, description }) => (
            <Menu.Item key={id} onClick={() => update([...wrappers, { name: id }])}>
              <Text size="sm" fw={550}>
                {title}
              </Text>
              <Text size="xs" opacity={0.78}>
                {description}
              </Text>
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </Row>
  );
}
