import { Group, Text } from "@mantine/core";
import classes from "./ui.module.css";
import { words } from "./words";

/** How the username of someone who has been erased begins. A number follows. */
const PSEUDONYM = /^erased:/;

export interface Named {
  username: string;
  name?: string | null;
}

/** Where there is no user, the server acted by itself. */
export function nameOf(user: Named | null | undefined) {
  return user ? user.name || user.username.replace(PSEUDONYM, words.erasedPerson) : words.system;
}

export function Initials({ user, size = 24 }: { user: Named | null | undefined; size?: number }) {
  const name = nameOf(user);
  const letters = name.split(/\s+/, 2).map((word) => [...word][0]);
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)!) % 360, 0);
  const style = { "--hue": hue, width: size, height: size, fontSize: size * 0.4 };
  return <span aria-hidden className={classes.initials} style={style} data-letters={letters.join("").toUpperCase()} />;
}

export function Person({ user }: { user: Named | null | undefined }) {
  return (
    <Group component="span" display="inline-flex" gap={8} wrap="nowrap" maw="100%" style={{ verticalAlign: "middle" }}>
      <Initials user={user} />
      <Text span size="sm" truncate>
        {nameOf(user)}
      </Text>
    </Group>
  );
}
