// Every step and change of an instance, oldest first.

import { Text } from "@mantine/core";
import { type ResultOf, graphql } from "@/api";
import { describeRules } from "@/features/decisions/firedRules";
import { terms } from "@/features/processes/terms";
import { locale, messages } from "@/language";
import { Empty } from "@/ui/Empty";
import { PagedTable } from "@/ui/PagedTable";
import { nameOf } from "@/ui/Person";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { describeKind } from "./historyKinds";

const t = messages({
  what: ["What happened", "事件"],
  when: ["When, and by whom", "时间与操作人"],
  onBehalf: [
    (actor: string, owner: string) => `${actor} for ${owner}`,
    (actor: string, owner: string) => `${actor}（代${owner}）`,
  ],
});

const moments = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "medium" });

const Entries = graphql(`
  query InstanceHistory($id: ID!, $after: String) {
    instance(id: $id) {
      id
      history(first: 50, after: $after) {
        nodes {
          kind
          at
          elementId
          elementName
          detail
          value
          actor {
            id
            username
            name
          }
          onBehalfOf {
            id
            username
            name
          }
          user {
            id
            username
            name
          }
          apiKey {
            id
            name
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);

type Entry = NonNullable<ResultOf<typeof Entries>["instance"]>["history"]["nodes"][number];

function detailOf({ kind, detail, value, user }: Entry) {
  if (kind === "VARIABLE_SET") return `${detail} = ${JSON.stringify(value)}`;
  if (kind === "DECISION_MADE" && value) {
    const { version, rules } = value as { version: number; rules: { decision: string; row: number }[] };
    return [detail, terms.versionOf(version), describeRules(rules, detail)].join(" · ");
  }
  // These name the flow that led there, which tells a reader nothing.
  if (kind.startsWith("ELEMENT_") || kind === "JOIN_REACHED") return "";
  const text = typeof value === "string" || value === null ? value : JSON.stringify(value);
  return [detail, user && nameOf(user), text].filter(Boolean).join(" · ");
}

function actorOf({ actor, onBehalfOf, apiKey }: Entry) {
  const person = actor && (onBehalfOf ? t.onBehalf(nameOf(actor), nameOf(onBehalfOf)) : nameOf(actor));
  return [person, apiKey?.name].filter(Boolean).join(" · ") || words.system;
}

function Happening({ entry }: { entry: Entry }) {
  const [step, detail] = [entry.elementName ?? entry.elementId, detailOf(entry)];
  return (
    <div style={{ overflowWrap: "anywhere" }}>
      <Text span size="sm" fw={500}>
        {describeKind(entry.kind)}
      </Text>
      {step && ` · ${step}`}
      <Text size="xs" c="dimmed" lineClamp={4} title={detail}>
        {detail}
      </Text>
    </div>
  );
}

export function History({ id }: { id: string }) {
  const list = usePaged(Entries, { id }, (data) => data.instance?.history);
  return (
    <PagedTable
      list={list}
      empty={<Empty title={words.none} />}
      columns={[
        { title: t.what, cell: (entry) => <Happening entry={entry} /> },
        {
          title: t.when,
          align: "right",
          cell: (entry) => (
            <Text size="xs" c="dimmed" style={{ whiteSpace: "nowrap" }}>
              {moments.format(new Date(entry.at))}
              <br />
              {actorOf(entry)}
            </Text>
          ),
        },
      ]}
    />
  );
}
