import { SegmentedControl, Stack } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import type { Settings } from "../api/types";
import { serverUrl } from "../api/urls";
import { CodeBlock } from "../ui/CodeBlock";
import { asCli, asCurl, asPython } from "./commandLines";

const WRITERS: Record<string, typeof asCurl> = { CLI: asCli, curl: asCurl, Python: asPython };

export function Commands({ request }: { request: Settings }) {
  const [language, setLanguage] = useLocalStorage({ key: "gymdeck-language", defaultValue: "CLI" });
  const write = WRITERS[language] ?? asCli;
  return (
    <Stack gap={6}>
      <SegmentedControl
        size="xs"
        aria-label="Language"
        data={Object.keys(WRITERS)}
        value={language}
        onChange={setLanguage}
      />
      <CodeBlock label="Command" text={write(request, serverUrl())} />
    </Stack>
  );
}
