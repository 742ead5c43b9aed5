import { Code } from "@mantine/core";

/** The server marks code in its sentences with backticks. */
export const withCode = (text: string) =>
  text.split("`").map((part, index) =>
    index % 2 ? (
      <Code key={index} fz={11} p="0 3px">
        {part}
      </Code>
    ) : (
      part
    ),
  );
