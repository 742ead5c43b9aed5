import { Box, type BoxProps, type ElementProps, UnstyledButton } from "@mantine/core";
import classes from "./ui.module.css";

export function Panel(props: BoxProps & ElementProps<"div">) {
  return <Box {...props} className={`${classes.panel} ${props.className ?? ""}`} />;
}

interface ChoiceProps extends BoxProps, ElementProps<"button"> {
  selected?: boolean;
}

/** A panel to click. A disabled one stays in the tab order, so that its reason can be read. */
export function Choice({ selected, disabled, onClick, className = "", ...props }: ChoiceProps) {
  return (
    <UnstyledButton
      {...props}
      className={`${classes.choice} ${className}`}
      aria-pressed={selected}
      aria-disabled={disabled}
      onClick={disabled ? undefined : onClick}
    />
  );
}

export function Caption(props: BoxProps & ElementProps<"div">) {
  return <Box {...props} className={classes.caption} />;
}
