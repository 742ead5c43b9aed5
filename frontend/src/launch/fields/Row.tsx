import { ActionIcon, Input, Tooltip } from "@mantine/core";
import { IconArrowBackUp } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { withCode } from "../../ui/withCode";
import classes from "./fields.module.css";

interface Props {
  label: string;
  description?: string;
  /** Given only while the value differs from its default. */
  onReset?: () => void;
  error?: string;
  /** The control needs the whole width. */
  wide?: boolean;
  children: ReactNode;
}

export function Description({ text = "" }) {
  return <div className={classes.description}>{withCode(text)}</div>;
}

/** One setting: its name and sentence, its control, and what is wrong with it. */
export function Row({ label, description, onReset, error, wide, children }: Props) {
  return (
    <div
      className={classes.row}
      role="group"
      aria-label={`${label} setting`}
      data-wide={wide || undefined}
      data-changed={onReset && true}
    >
      <div>
        <div className={classes.label}>
          {label}
          {onReset && (
            <Tooltip label="Changed. Click to reset.">
              <ActionIcon
                size={20}
                variant="light"
                color="orange"
                radius="sm"
                aria-label={`Reset ${label}`}
                onClick={onReset}
              >
                <IconArrowBackUp size={14} />
              </ActionIcon>
            </Tooltip>
          )}
        </div>
        <Description text={description} />
      </div>
      <div className={classes.control}>
        {children}
        {error && <Input.Error role="alert">{error}</Input.Error>}
      </div>
    </div>
  );
}
