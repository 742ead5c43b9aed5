import { useDocumentTitle } from "@mantine/hooks";

/** With no title, the present one stays. */
export const usePageTitle = (title: string | undefined) =>
  useDocumentTitle(title ? `${title} · Gymdeck` : "");
