import { Button } from "@mantine/core";
import { IconSchema, IconUpload } from "@tabler/icons-react";
import { Link } from "react-router";
import { graphql } from "@/api";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { Empty } from "@/ui/Empty";
import { TwoLines } from "@/ui/Facts";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { nameOf } from "@/ui/Person";
import { formatRelative } from "@/ui/Time";
import { usePaged } from "@/ui/usePaged";
import { processAddress } from "./addresses";
import { formatCount, nameOfProcess, terms } from "./terms";

const t = messages({
  description: ["What is deployed, and how much is under way in each.", "已部署的流程，以及各自未结束的实例数。"],
  deploy: ["Deploy files", "部署文件"],
  deployed: ["Last deployed", "最近部署"],
  none: ["No process here yet", "还没有流程"],
  noneHint: [
    "Deploy BPMN files from Camunda or Flowable as they are, or build a process in the studio.",
    "可以直接部署 Camunda 或 Flowable 的 BPMN 文件，也可以在设计器中创建流程。",
  ],
});

const Processes = graphql(`
  query ManagedProcesses($after: String) {
    processes(first: 25, after: $after) {
      nodes {
        key
        name
        version
        deployedAt
        deployedBy {
          id
          username
          name
        }
        versions(first: 100) {
          nodes {
            version
            openInstances
          }
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

export default function ProcessesPage() {
  const viewer = useViewer();
  const list = usePaged(Processes, {}, ({ processes }) => ({
    ...processes,
    nodes: processes.nodes.filter(({ key }) => viewer.may("VIEW", key) || viewer.may("DESIGN", key)),
  }));
  const deploy = viewer.may("DESIGN") && (
    <Button component={Link} to="/deploy" leftSection={<IconUpload size={16} />}>
      {t.deploy}
    </Button>
  );
  return (
    <Page title={terms.processes} description={t.description} actions={deploy}>
      <PagedTable
        list={list}
        to={({ key }) => processAddress(key)}
        empty={<Empty icon={IconSchema} title={t.none} hint={t.noneHint} />}
        columns={[
          {
            title: terms.process,
            cell: (process) => <TwoLines first={nameOfProcess(process)} second={process.name && process.key} />,
          },
          {
            title: t.deployed,
            desktopOnly: true,
            cell: ({ deployedAt, deployedBy }) =>
              [formatRelative(deployedAt), deployedBy && nameOf(deployedBy)].filter(Boolean).join(" · "),
          },
          { title: terms.version, align: "right", cell: ({ version }) => version },
          {
            title: terms.open,
            align: "right",
            cell: ({ versions }) =>
              formatCount(versions.nodes.reduce((sum, each) => sum + (each.openInstances ?? 0), 0)),
          },
        ]}
      />
    </Page>
  );
}
