import { Alert, Button, Stack, Text } from "@mantine/core";
import { IconPlayerPlayFilled } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { useAlgorithmTitle } from "../catalog/useAlgorithmTitle";
import { budgetInWords } from "../runs/budget";
import { measure } from "../ui/format";
import { Caption, Panel } from "../ui/Panel";
import { Commands } from "./Commands";
import { Outlook } from "./Figures";
import classes from "./launch.module.css";
import { Refusal } from "./Refusal";
import type { LaunchForm } from "./useLaunchForm";

const FOLD_MILLISECONDS = 150;

function showRefusal() {
  function reveal() {
    const field = document.querySelector(".mantine-InputWrapper-error");
    if (field) field.scrollIntoView({ block: "center" });
    else document.querySelector(`.${classes.summary}`)?.scrollIntoView({ block: "nearest" });
  }
  setTimeout(reveal, FOLD_MILLISECONDS);
}

export function Summary({ form }: { form: LaunchForm }) {
  const { env, algorithm, plan, request, launch, error } = form;
  const navigate = useNavigate();
  const titleOf = useAlgorithmTitle();
  const spec = error ? undefined : plan?.spec;
  const title = algorithm ? `${titleOf(algorithm)} on ${env}` : env;
  const start = () =>
    launch.mutate(request, {
      onSuccess: (run) => navigate(`/runs/${run.id}`),
      onError: showRefusal,
    });
  return (
    <Panel className={classes.summary} role="complementary" aria-label="Summary">
      <Stack gap="md">
        <Stack gap={2}>
          <Caption>Your run</Caption>
          <Text fw={600} size="lg" lh={1.3} style={{ overflowWrap: "anywhere" }}>
            {title}
          </Text>
          <Text size="sm" c="dimmed" mih={error ? 0 : "1lh"}>
            {!algorithm && "Choose an algorithm to go on."}
            {spec && `Trains for ${budgetInWords(spec)}`}
            {spec &&
              (spec.goal && spec.stop_when_solved
                ? `, or until it reaches ${measure(spec.goal.value)}.`
                : ".")}
          </Text>
        </Stack>
        {algorithm && !error && !form.advising && <Outlook form={form} />}
        {spec &&
          plan?.notes.map((note) => (
            <Alert key={note} color="yellow" p="xs">
              {note}
            </Alert>
          ))}
        {error && <Refusal error={error} />}
        <div className={classes.launchBar}>
          <span aria-hidden>{title}</span>
          <Button
            size="md"
            leftSection={<IconPlayerPlayFilled size={15} />}
            disabled={!algorithm}
            loading={launch.isPending}
            onClick={start}
          >
            Launch
          </Button>
        </div>
        {algorithm && <Commands request={request} />}
      </Stack>
    </Panel>
  );
}
