import { Button } from "@mantine/core";
import { IconTool } from "@tabler/icons-react";
import { Link } from "react-router";
import { graphql } from "@/api";
import { address, processAddress } from "@/features/processes/addresses";
import { terms } from "@/features/processes/terms";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { Empty } from "@/ui/Empty";
import { Page } from "@/ui/Page";
import { usePaged } from "@/ui/usePaged";
import { InstanceRow, InstanceTable } from "./InstanceTable";
import { useInstanceSearch } from "./search";
import { SearchFilters } from "./SearchFilters";

const t = messages({
  description: [
    "Every run of a process, newest first. Choose a process to repair many at once.",
    "流程的每一次运行，最新的在前。选定流程后可批量修复。",
  ],
  repair: ["Repair these", "修复这些实例"],
  migrate: ["Migrate these", "迁移这些实例"],
  none: ["No instance matches", "没有符合条件的实例"],
  noneHint: ["Try fewer words, or clear a filter.", "请减少关键词，或清除筛选条件。"],
  noneYet: ["No match among the newest instances", "最近的实例中没有符合条件的"],
  further: ["Search further back", "继续向前搜索"],
});

const Instances = graphql(
  `
    query SearchInstances($filter: InstanceFilter, $after: String) {
      instances(filter: $filter, first: 25, after: $after) {
        nodes {
          ...InstanceRow
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [InstanceRow],
);

export default function InstancesPage() {
  const viewer = useViewer();
  const { filter, filters } = useInstanceSearch();
  const list = usePaged(Instances, { filter }, (data) => data.instances);
  const { process, version, ...narrowing } = filter;
  const actions = process && !!list.nodes?.length && (
    <>
      {version && viewer.may("MIGRATE", process) && (
        <Button
          variant="default"
          component={Link}
          to={address(`${processAddress(process)}/migrate`, {
            from: version,
            plan: JSON.stringify({ filter: narrowing }),
          })}
        >
          {t.migrate}
        </Button>
      )}
      {viewer.may("OPERATE", process) && (
        <Button
          variant="default"
          leftSection={<IconTool size={16} />}
          component={Link}
          to={address("/repair", filters)}
        >
          {t.repair}
        </Button>
      )}
    </>
  );
  const empty = list.next ? (
    <Empty
      title={t.noneYet}
      action={
        <Button variant="default" onClick={list.next}>
          {t.further}
        </Button>
      }
    />
  ) : (
    <Empty title={t.none} hint={t.noneHint} />
  );
  return (
    <Page title={terms.instances} description={t.description} actions={actions}>
      <SearchFilters />
      <InstanceTable list={list} empty={empty} />
    </Page>
  );
}
