import { Button, Center, Code, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { useState } from "react";
import { urls } from "../api/urls";
import { Form } from "../ui/Form";
import { Panel } from "../ui/Panel";
import { usePageTitle } from "../ui/usePageTitle";
import { withCode } from "../ui/withCode";
import { tokenInLink } from "./token";

interface Props {
  onSubmit: (token: string) => void;
  busy: boolean;
  error: Error | null;
}

export function SignIn({ onSubmit, busy, error }: Props) {
  const [text, setText] = useState("");
  usePageTitle("Sign in");
  return (
    <Center component="main" mih="90vh" p="md">
      <Panel w={420} p={32}>
        <Form onSubmit={() => onSubmit(tokenInLink(text) ?? text.trim())}>
          <img src={urls.logo()} alt="" width={44} height={44} />
          <Stack gap={6}>
            <Title>Sign in to Gymdeck</Title>
            <Text size="sm" c="dimmed">
              Open the link that <Code>gymdeck serve</Code> printed when it started, or paste that
              link or its token here.
            </Text>
          </Stack>
          <PasswordInput
            label="Token or link"
            value={text}
            onChange={(event) => setText(event.target.value)}
            error={error && withCode(error.message)}
            autoFocus
          />
          <Button type="submit" loading={busy} disabled={!text.trim()}>
            Sign in
          </Button>
        </Form>
      </Panel>
    </Center>
  );
}
