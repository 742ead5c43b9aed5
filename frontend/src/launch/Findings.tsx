import { IconAlertTriangle, IconCircleCheck, IconCircleX } from "@tabler/icons-react";
import type { EnvCheck } from "../api/types";
import { CodeBlock } from "../ui/CodeBlock";
import classes from "./launch.module.css";

const SIGNS = {
  ok: <IconCircleCheck size={17} color="var(--deck-accent)" title="Fine" />,
  warning: <IconAlertTriangle size={17} color="var(--deck-evaluation)" title="Warning" />,
  error: <IconCircleX size={17} color="var(--mantine-color-error)" title="Error" />,
};

export function Findings({ check }: { check: EnvCheck }) {
  return (
    <div className={classes.findings} role="status" aria-label="Findings">
      {check.findings.map(({ topic, level, text }, index) => (
        <p key={index}>
          {SIGNS[level]}
          <b>{topic}</b>
          <span>{text}</span>
        </p>
      ))}
      {check.traceback && <CodeBlock text={check.traceback} label="Traceback" traceback />}
    </div>
  );
}
