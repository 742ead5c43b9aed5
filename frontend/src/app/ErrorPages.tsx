import { Button } from "@mantine/core";
import { IconAlertTriangle, IconMapOff } from "@tabler/icons-react";
import { Link, useRouteError } from "react-router";
import { Blank } from "../ui/Blank";

export function MissingPage({ title = "There is no such page", text = "Check the address." }) {
  return (
    <Blank icon={IconMapOff} title={title} text={text} tall>
      <Button component={Link} to="/" variant="default">
        Back to the runs
      </Button>
    </Blank>
  );
}

export function CrashPage() {
  const text = `Your runs are not affected. ${String(useRouteError())}`;
  return (
    <Blank icon={IconAlertTriangle} title="This page has stopped working" text={text} tall>
      <Button onClick={() => window.location.reload()}>Reload</Button>
    </Blank>
  );
}
