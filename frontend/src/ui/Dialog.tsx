import { Button, Group } from "@mantine/core";
import { modals } from "@mantine/modals";
import type { ReactNode } from "react";
import { problemsOf } from "../api/client";
import { Failure } from "./Failure";
import { Form } from "./Form";
import { messageAt } from "./problems";

interface DialogProps {
  action: string;
  color?: string;
  mutation: { isPending: boolean; error: Error | null };
  /** The fields whose problems the children show. */
  fields?: string[];
  submit: () => Promise<unknown>;
  children: ReactNode;
}

export function Dialog({ action, color, mutation, fields = [], submit, children }: DialogProps) {
  const { error, isPending } = mutation;
  const stayOpen = () => undefined;
  return (
    <Form onSubmit={() => submit().then(() => modals.closeAll(), stayOpen)}>
      {children}
      {error && !messageAt(problemsOf(error), ...fields) && <Failure message={error.message} />}
      <Group justify="end" gap="xs">
        <Button variant="default" onClick={() => modals.closeAll()}>
          Cancel
        </Button>
        <Button type="submit" color={color} loading={isPending}>
          {action}
        </Button>
      </Group>
    </Form>
  );
}
