// The frame around every page: a side bar on a desktop; a top bar, tabs and a drawer on a phone.

import { Alert, UnstyledButton } from "@mantine/core";
import { IconMenu2 } from "@tabler/icons-react";
import { lazy, Suspense, useState } from "react";
import { NavLink, Outlet, ScrollRestoration } from "react-router";
import { translate } from "@/language";
import { useViewer } from "@/session/viewer";
import { AccountMenu } from "./AccountMenu";
import { Brand } from "./Brand";
import type { NavigationLink } from "./feature";
import { navigationFor } from "./features";
import { t } from "./messages";
import classes from "./Shell.module.css";

const MenuDrawer = lazy(() => import("./MenuDrawer"));

const TABS_ON_A_PHONE = 3;

/** `isStale` while the server gives no answers, so that the page shows the last that it had. */
export function Shell({ isStale }: { isStale: boolean }) {
  const viewer = useViewer();
  const [isMenuOpen, setMenuOpen] = useState(false);
  const sections = navigationFor(viewer);
  const brand = <Brand caption={viewer.isOperator ? t.platform : viewer.tenant.name} />;
  const closeMenu = () => setMenuOpen(false);
  const navigation = (
    <nav aria-label={t.navigation} className={classes.navigation}>
      {sections.map(({ section, title, links }) => (
        <div key={section} role="group" aria-label={title}>
          {sections.length > 1 && <div className={classes.section}>{title}</div>}
          {links.map((link) => (
            <Entry key={link.to} link={link} className={classes.link} onClick={closeMenu} />
          ))}
        </div>
      ))}
    </nav>
  );

  return (
    <div className={classes.shell}>
      <a href="#content" className={classes.skip}>
        {t.skip}
      </a>
      <header className={classes.bar}>
        <div className={classes.brand}>{brand}</div>
        {navigation}
        <AccountMenu />
      </header>
      <main id="content" tabIndex={-1} className={classes.main}>
        {isStale && (
          <Alert color="yellow" radius={0}>
            {t.stale}
          </Alert>
        )}
        <Outlet />
      </main>
      <nav aria-label={t.shortcuts} className={classes.tabs}>
        {sections[0]?.links.slice(0, TABS_ON_A_PHONE).map((link) => (
          <Entry key={link.to} link={link} className={classes.tab} />
        ))}
        <UnstyledButton className={classes.tab} onClick={() => setMenuOpen(true)}>
          <IconMenu2 size={20} stroke={1.7} />
          <span>{t.menu}</span>
        </UnstyledButton>
      </nav>
      <Suspense>{isMenuOpen && <MenuDrawer onClose={closeMenu}>{navigation}</MenuDrawer>}</Suspense>
      <ScrollRestoration />
    </div>
  );
}

function Entry({ link, ...rest }: { link: NavigationLink; className: string; onClick?: () => void }) {
  return (
    <NavLink to={link.to} {...rest}>
      <link.icon size={20} stroke={1.7} />
      <span>{translate(link.label)}</span>
      {link.badge && (
        <span className={classes.badge}>
          <link.badge />
        </span>
      )}
    </NavLink>
  );
}
