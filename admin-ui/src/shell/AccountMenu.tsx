import { Menu, Text, UnstyledButton, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { IconLanguage, IconLogout, IconMoon, IconSelector, IconSettings, IconSun } from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import { graphql, mutate } from "@/api";
import { language, LANGUAGE_NAMES, switchLanguage } from "@/language";
import { setCredentials } from "@/session/credentials";
import { useViewer } from "@/session/viewer";
import { attempt } from "@/ui/notify";
import { Initials, nameOf } from "@/ui/Person";
import { t } from "./messages";
import classes from "./Shell.module.css";

const SignOut = graphql(`
  mutation SignOut {
    signOut
  }
`);

export function AccountMenu() {
  const viewer = useViewer();
  const navigate = useNavigate();
  const { setColorScheme } = useMantineColorScheme();
  const isDark = useComputedColorScheme() === "dark";
  const otherLanguage = language === "en" ? "zh" : "en";

  async function signOut() {
    await attempt(() => mutate(SignOut, {}, { quiet: true }));
    setCredentials(null);
    await navigate("/");
  }

  return (
    <Menu width={220} position="top-start">
      <Menu.Target>
        <UnstyledButton className={classes.account} aria-label={`${t.account}: ${nameOf(viewer)}`}>
          <Initials user={viewer} size={30} />
          <Text size="sm" fw={500} truncate flex={1} visibleFrom="md">
            {nameOf(viewer)}
          </Text>
          <IconSelector size={16} />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item component={Link} to="/settings" leftSection={<IconSettings size={16} />}>
          {t.settings}
        </Menu.Item>
        <Menu.Item
          leftSection={isDark ? <IconSun size={16} /> : <IconMoon size={16} />}
          onClick={() => setColorScheme(isDark ? "light" : "dark")}
        >
          {isDark ? t.light : t.dark}
        </Menu.Item>
        <Menu.Item leftSection={<IconLanguage size={16} />} onClick={() => switchLanguage(otherLanguage)}>
          {LANGUAGE_NAMES[otherLanguage]}
        </Menu.Item>
        <Menu.Divider />
        <Menu.Item leftSection={<IconLogout size={16} />} onClick={signOut}>
          {t.signOut}
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
