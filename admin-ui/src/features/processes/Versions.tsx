// The versions of a process, with what is still open on each.

import { Button, Group } from "@mantine/core";
import { Link } from "react-router";
import { graphql } from "@/api";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { Empty } from "@/ui/Empty";
import { PagedTable } from "@/ui/PagedTable";
import { nameOf } from "@/ui/Person";
import { Section } from "@/ui/Section";
import { Tag } from "@/ui/StatusBadge";
import { TextLink } from "@/ui/TextLink";
import { formatDateTime } from "@/ui/Time";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { instancesAddress, migrationAddress, processAddress } from "./addresses";
import { formatCount, terms } from "./terms";
import { VersionActions } from "./VersionActions";

const t = messages({
  title: ["Versions", "版本"],
  description: [
    "An instance stays on the version that it started on until it is migrated.",
    "实例在迁移之前，始终使用发起时的版本。",
  ],
  latest: ["Latest", "最新"],
  retired: ["Retired", "已停用"],
  shown: ["Shown above", "当前显示"],
  deployed: ["Deployed", "部署时间"],
  by: ["By", "部署人"],
});

const List = graphql(`
  query Versions($key: String!, $after: String) {
    process(key: $key) {
      versions(first: 10, after: $after) {
        nodes {
          version
          deployedAt
          deployedBy {
            id
            username
            name
          }
          openInstances
          retired
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);

export function Versions({ processKey: key, shown, latest }: { processKey: string; shown: number; latest: number }) {
  const viewer = useViewer();
  const list = usePaged(List, { key }, (data) => data.process?.versions);
  const others = list.nodes?.map(({ version }) => version).filter((version) => version !== latest) ?? [];
  return (
    <Section title={t.title} description={t.description}>
      <PagedTable
        list={list}
        empty={<Empty title={words.none} />}
        columns={[
          {
            title: terms.version,
            cell: ({ version, retired }) => (
              <Group gap="xs">
                {version === shown ? (
                  <b title={t.shown}>{terms.versionOf(version)}</b>
                ) : (
                  <TextLink to={processAddress(key, version)}>{terms.versionOf(version)}</TextLink>
                )}
                {version === latest && <Tag tone="info">{t.latest}</Tag>}
                {retired && <Tag tone="neutral">{t.retired}</Tag>}
              </Group>
            ),
          },
          { title: t.deployed, cell: ({ deployedAt }) => formatDateTime(deployedAt), desktopOnly: true },
          { title: t.by, cell: ({ deployedBy }) => deployedBy && nameOf(deployedBy), desktopOnly: true },
          {
            title: terms.open,
            align: "right",
            cell: ({ version, openInstances: open }) =>
              open && viewer.may("VIEW", key) ? (
                <TextLink to={instancesAddress({ process: key, version })}>{formatCount(open)}</TextLink>
              ) : (
                formatCount(open ?? 0)
              ),
          },
          {
            title: "",
            cell: ({ version, openInstances, retired }) => {
              const target = version === latest ? others[0] : latest;
              return (
                <Group gap="xs" justify="end" wrap="nowrap">
                  {!!openInstances && !!target && viewer.may("MIGRATE", key) && (
                    <Button
                      size="xs"
                      variant={version === latest ? "default" : "light"}
                      component={Link}
                      to={migrationAddress(key, version, target)}
                    >
                      {terms.migrate}
                    </Button>
                  )}
                  {(viewer.may("MIGRATE", key) || viewer.may("DESIGN", key)) && (
                    <VersionActions
                      input={{ process: key, version }}
                      retired={retired}
                      isLatest={version === latest}
                      isInUse={!!openInstances}
                    />
                  )}
                </Group>
              );
            },
          },
        ]}
      />
    </Section>
  );
}
