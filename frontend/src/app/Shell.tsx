import { ActionIcon, Tooltip, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import { IconApi, IconMoon, IconSun } from "@tabler/icons-react";
import { useRef } from "react";
import { Link, Outlet, ScrollRestoration, useLocation } from "react-router";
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

function Links() {
  const { pathname } = useLocation();
  const link = (to: string, title: string, pages: RegExp) => (
    <Link
      to={to}
      aria-current={pages.test(pathname) ? (pathname === to ? "page" : true) : undefined}
    >
      {title}
    </Link>
  );
  return (
    <nav className={classes.links}>
      {link("/", "Runs", /^\/($|runs|compare)/)}
      {link("/experiments", "Experiments", /^\/(experiments|sweeps)/)}
      {link("/workers", "Workers", /^\/workers/)}
      <OwnerOnly>{link("/launch", "Launch", /^\/launch/)}</OwnerOnly>
    </nav>
  );
}

export function Shell() {
  useCatalogRefresh();
  const main = useRef<HTMLElement>(null);
  const focusMain = () => main.current?.focus({ preventScroll: true });
  useDidUpdate(focusMain, [useLocation().pathname]);
  return (
    <>
      <header className={classes.header}>
        <div className={classes.bar}>
          <a
            href="#content"
            className={classes.skip}
            onClick={(event) => {
              event.preventDefault();
              focusMain();
            }}
          >
            Skip to the content
          </a>
          <Link to="/" className={classes.brand} aria-label="Gymdeck">
            <img src={urls.logo()} alt="" width={26} height={26} />
            <span>Gymdeck</span>
          </Link>
          <Links />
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
      <main ref={main} id="content" tabIndex={-1} className={classes.main}>
        <ConnectionNotice />
        <Outlet />
      </main>
      <ScrollRestoration />
    </>
  );
}
