import { Button, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { IconPlayerPlayFilled } from "@tabler/icons-react";
import equal from "fast-deep-equal";
import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import { useLaunchAny } from "../api/specs";
import type { Settings } from "../api/types";
import { useAlgorithmTitle } from "../catalog/useAlgorithmTitle";
import { JUDGES } from "../compare/judges";
import { Caption, Panel } from "../ui/Panel";
import classes from "./launch.module.css";
import { Refusal } from "./Refusal";
import type { LaunchForm } from "./useLaunchForm";

interface Props {
  kind: "experiment" | "sweep";
  form: LaunchForm;
  /** Undefined until there is something to launch. */
  request: Settings | undefined;
  /** What it will do, or what is missing. */
  sentence: string;
  action: string;
  children: ReactNode;
}

/** The side panel of an experiment or a sweep. */
export function BatchSummary({ kind, form, request, sentence, action, children }: Props) {
  const navigate = useNavigate();
  const launch = useLaunchAny();
  const titleOf = useAlgorithmTitle();
  const [name, setName] = useState("");
  const [judge, setJudge] = useState("final_score");
  const content = { kind, request: { ...request, judge, name } };
  const error = (equal(launch.variables, content) && launch.error) || form.error;
  return (
    <Panel className={classes.summary} role="complementary" aria-label="Summary">
      <Stack gap="md">
        <Stack gap={2}>
          <Caption>Your {kind}</Caption>
          <Text fw={600} size="lg" lh={1.3} style={{ overflowWrap: "anywhere" }}>
            {kind === "sweep" && form.algorithm && `${titleOf(form.algorithm)} on `}
            {form.env}
          </Text>
          <Text size="sm" c="dimmed">
            {request || form.algorithm ? sentence : "Choose an algorithm to go on."}
          </Text>
        </Stack>
        {children}
        <div className={classes.halves}>
          <NativeSelect
            label="Judge by"
            data={JUDGES}
            value={judge}
            onChange={(event) => setJudge(event.target.value)}
          />
          <TextInput
            label="Title"
            placeholder="Optional"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        </div>
        {error && <Refusal error={error} />}
        <Button
          size="md"
          leftSection={<IconPlayerPlayFilled size={15} />}
          disabled={!request}
          loading={launch.isPending}
          onClick={() => launch.mutate(content, { onSuccess: (path) => navigate(path) })}
        >
          {action}
        </Button>
      </Stack>
    </Panel>
  );
}
