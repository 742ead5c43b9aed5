import { Badge } from "@mantine/core";

export function Tags({ tags }: { tags: string[] }) {
  return tags.map((tag) => (
    <Badge key={tag} color="gray" maw={180} title={tag} fw={500}>
      {tag}
    </Badge>
  ));
}
