import { useInViewport } from "@mantine/hooks";
import { IconCube } from "@tabler/icons-react";
import { usePicture } from "../api/catalog";
import classes from "./EnvPicture.module.css";

interface Props {
  env: string;
  available?: boolean;
  /** Do not wait until it is in view. */
  eager?: boolean;
}

/** Fills its parent's width. The picture is asked for once it scrolls into view. */
export function EnvPicture({ env, available = true, eager }: Props) {
  const { ref, inViewport } = useInViewport();
  const { data: picture, isFetching } = usePicture(env, (eager || inViewport) && available);
  return (
    <div ref={ref} className={classes.frame} data-loading={isFetching || undefined}>
      {picture ? (
        <img src={picture} alt="" style={{ backgroundImage: `url(${picture})` }} />
      ) : (
        <IconCube size={28} stroke={1.2} />
      )}
    </div>
  );
}
