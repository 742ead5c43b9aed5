import { ActionIcon, Badge, Group, Input, Radio, Stack, Text, Tooltip } from "@mantine/core";
import { modals } from "@mantine/modals";
import { IconTrash } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useDeletePreset } from "../api/catalog";
import { NO_PRESET } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { messageAt } from "../ui/problems";
import { departs } from "./advice";
import { omit } from "./draft";
import { Figures } from "./Figures";
import classes from "./launch.module.css";
import type { LaunchForm } from "./useLaunchForm";

const KINDS = { tuned: "Tuned", best: "Best score", classic: "Classic", saved: "Saved" };
const ORDER = Object.keys(KINDS);

function Delete({ id, onDeleted }: { id: string; onDeleted: () => void }) {
  const remove = useDeletePreset(id);
  return (
    <Dialog
      action="Delete"
      color="red"
      mutation={remove}
      submit={() => remove.mutateAsync().then(onDeleted)}
    >
      <Text size="sm">
        <b>{id}</b> will be removed for good. Runs that used it keep their settings.
      </Text>
    </Dialog>
  );
}

function DeleteButton({ id, form }: { id: string; form: LaunchForm }) {
  const onDeleted = () => id === form.presetId && form.choosePreset(undefined);
  const ask = () =>
    modals.open({ title: "Delete this preset?", children: <Delete {...{ id, onDeleted }} /> });
  return (
    <Tooltip label="Delete this preset">
      <ActionIcon variant="subtle" color="gray" aria-label={`Delete ${id}`} onClick={ask}>
        <IconTrash size={16} />
      </ActionIcon>
    </Tooltip>
  );
}

const Tag = ({ color = "gray", children }: { color?: string; children: ReactNode }) => (
  <Badge component="span" size="sm" fw={500} color={color}>
    {children}
  </Badge>
);

export function Presets({ form }: { form: LaunchForm }) {
  const presets = form.presets.toSorted(
    (one, other) => ORDER.indexOf(one.kind) - ORDER.indexOf(other.kind),
  );
  // Choosing another preset drops the parameters, and keeps the other changes.
  const holds = (id: string) =>
    !departs(id === form.presetId ? form.changes : omit(form.changes, ["params"]));
  const problem = messageAt(form.problems, "preset");
  return (
    <Radio.Group label="Preset" value={form.presetId} onChange={form.choosePreset}>
      <Stack gap="sm" mt={8}>
        {presets.map(({ id, kind, description, measured }) => (
          <Group key={id} justify="space-between" align="start" gap="xs" wrap="nowrap">
            <Radio
              className={classes.preset}
              value={id}
              description={description}
              label={
                <span className={classes.presetLabel}>
                  {KINDS[kind]} <Tag>{id}</Tag>{" "}
                  {measured && holds(id) && <Figures measured={measured} />}
                </span>
              }
            />
            {kind === "saved" && <DeleteButton id={id} form={form} />}
          </Group>
        ))}
        <Radio
          value={NO_PRESET}
          description="The algorithm's general settings."
          label={
            <span className={classes.presetLabel}>
              Defaults <Tag color="orange">untuned</Tag>
            </span>
          }
        />
        {problem && <Input.Error>{problem}</Input.Error>}
      </Stack>
    </Radio.Group>
  );
}
