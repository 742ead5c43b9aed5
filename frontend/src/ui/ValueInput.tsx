import { TextInput, type TextInputProps } from "@mantine/core";
import { useState } from "react";
import { type Notation, notations } from "./notations";

interface Props extends Omit<TextInputProps, "value" | "onChange"> {
  notation?: Notation;
  value: unknown;
  /** Gets undefined when the field is emptied. */
  onChange: (value: unknown) => void;
}

/** A text field for a number or other value. What is being typed stays as typed. */
export function ValueInput({
  notation = notations.number,
  value,
  onChange,
  error,
  ...props
}: Props) {
  const [typed, setTyped] = useState<string>();
  const unread = typeof value === "string" && (typed === undefined || Boolean(error));
  return (
    <TextInput
      autoComplete="off"
      spellCheck={false}
      {...props}
      value={typed ?? (value == null ? "" : notation.write(value))}
      error={(unread && notation.advice) || error}
      onChange={({ target: { value: text } }) => {
        setTyped(text);
        onChange(text.trim() ? notation.read(text) : undefined);
      }}
      onBlur={() => setTyped(undefined)}
    />
  );
}
