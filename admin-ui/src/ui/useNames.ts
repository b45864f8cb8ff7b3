// Models and variables hold usernames; people know each other by name.

import { useEffect, useState } from "react";
import { ask, graphql } from "@/api";
import { nameOf } from "./Person";

const MAX_PEOPLE_NAMED = 20;

const Colleague = graphql(`
  query Colleague($username: String) {
    people(search: $username, first: 20) {
      nodes {
        username
        name
      }
    }
  }
`);

async function lookUp(username: string) {
  const found = await ask(Colleague, { username }).catch(() => undefined);
  return [username, found?.people.nodes.find((person) => person.username === username)?.name] as const;
}

/** Gives the name for one of these usernames, or the username itself for as long as no name is known. */
export function useNames(usernames: readonly string[]) {
  const [names, setNames] = useState(new Map<string, string | null | undefined>());
  const unknown = JSON.stringify(usernames.slice(0, MAX_PEOPLE_NAMED).filter((username) => !names.has(username)));
  useEffect(() => {
    const wanted: string[] = JSON.parse(unknown);
    if (wanted.length === 0) return;
    void Promise.all(wanted.map(lookUp)).then((found) => setNames((known) => new Map([...known, ...found])));
  }, [unknown]);
  return (username: string) => nameOf({ username, name: names.get(username) });
}
