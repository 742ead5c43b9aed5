import { ActionIcon, Tooltip, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { IconApi, IconMoon, IconSun } from "@tabler/icons-react";
import { Link, NavLink, Outlet, ScrollRestoration } from "react-router";
import { useCatalogRefresh } from "../api/catalog";
import { urls } from "../api/urls";
import { OwnerOnly } from "../session/OwnerOnly";
import { Share } from "../session/Share";
import { ConnectionLamp, ConnectionNotice } from "./Connection";
import classes from "./Shell.module.css";

function SchemeSwitch() {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  const label = `Switch to ${other} colours`;
  return (
    <Tooltip label={label}>
      <ActionIcon
        variant="subtle"
        color="gray"
        size="lg"
        aria-label={label}
        onClick={() => setColorScheme(other)}
      >
        {other === "dark" ? <IconMoon size={18} /> : <IconSun size={18} />}
      </ActionIcon>
    </Tooltip>
  );
}

export function Shell() {
  useCatalogRefresh();
  return (
    <>
      <header className={classes.header}>
        <div className={classes.bar}>
          <Link to="/" className={classes.brand} aria-label="Gymdeck">
            <img src={urls.logo()} alt="" width={26} height={26} />
            <span>Gymdeck</span>
          </Link>
          <nav className={classes.links}>
            <NavLink to="/" end>
              Runs
            </NavLink>
            <NavLink to="/experiments">Experiments</NavLink>
            <NavLink to="/workers">Workers</NavLink>
            <OwnerOnly>
              <NavLink to="/launch">Launch</NavLink>
            </OwnerOnly>
          </nav>
          <ConnectionLamp />
          <Share />
          <Tooltip label="API reference">
            <ActionIcon
              component="a"
              href={urls.apiDocs()}
              target="_blank"
              variant="subtle"
              color="gray"
              size="lg"
              visibleFrom="xs"
              aria-label="API reference"
            >
              <IconApi size={20} />
            </ActionIcon>
          </Tooltip>
          <SchemeSwitch />
        </div>
      </header>
      <main className={classes.main}>
        <ConnectionNotice />
        <Outlet />
      </main>
      <ScrollRestoration />
    </>
  );
}
