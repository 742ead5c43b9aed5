import { IconEye } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useWatchOnly } from "../api/session";
import { Blank } from "../ui/Blank";

interface Props {
  children: ReactNode;
  /** What a viewer with the watch-only link sees instead. */
  otherwise?: ReactNode;
}

/** Hides what the server would refuse to a viewer who may only watch. */
export function OwnerOnly({ children, otherwise }: Props) {
  return useWatchOnly() ? otherwise : children;
}

/** In place of a page that only launches. */
export function WatchingOnly() {
  return (
    <Blank
      icon={IconEye}
      title="This link is for watching"
      text="Runs appear under Runs once the server's owner launches them."
      tall
    />
  );
}
