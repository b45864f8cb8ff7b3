// What a deployment did, and the way to move what is still open on older versions.

import { Button } from "@mantine/core";
import { Link } from "react-router";
import { type ResultOf, graphql } from "@/api";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { TwoLines } from "@/ui/Facts";
import { Rows } from "@/ui/Rows";
import { Section } from "@/ui/Section";
import { decisionAddress, migrationAddress, processAddress } from "./addresses";
import { formatCount, nameOfProcess, terms } from "./terms";

const t = messages({
  changed: ["Deployed", "部署完成"],
  unchanged: ["Nothing changed: these are the latest versions already", "没有变化：这些已经是最新版本"],
  migrate: [
    (open: string, version: number) => `Migrate ${open} open on version ${version}`,
    (open: string, version: number) => `迁移版本 ${version} 上的 ${open} 个实例`,
  ],
});

export const DeploymentFields = graphql(`
  fragment DeploymentFields on Deployment {
    changed
    decisions {
      key
      name
      version
    }
    processes {
      key
      name
      version
      versions(first: 10) {
        nodes {
          version
          openInstances
        }
      }
    }
  }
`);

const named = (made: { key: string; name: string | null; version: number }) => (
  <TwoLines first={nameOfProcess(made)} second={terms.versionOf(made.version)} />
);

export function Deployed({ deployment }: { deployment: ResultOf<typeof DeploymentFields> }) {
  const viewer = useViewer();
  const offer = ({ key, version, versions }: (typeof deployment.processes)[number]) => {
    const older = versions.nodes.find((each) => each.version < version && each.openInstances);
    if (!older || !viewer.may("MIGRATE", key)) return null;
    return (
      <Button size="xs" component={Link} to={migrationAddress(key, older.version, version)}>
        {t.migrate(formatCount(older.openInstances ?? 0), older.version)}
      </Button>
    );
  };
  return (
    <Section title={deployment.changed ? t.changed : t.unchanged}>
      {deployment.processes.length > 0 && (
        <Rows
          items={deployment.processes}
          to={({ key }) => processAddress(key)}
          columns={[
            {
              title: terms.process,
              cell: named,
            },
            { title: "", align: "right", cell: offer },
          ]}
        />
      )}
      {deployment.decisions.length > 0 && (
        <Rows
          items={deployment.decisions}
          to={({ key }) => decisionAddress(key)}
          columns={[{ title: terms.decisions, cell: named }]}
        />
      )}
    </Section>
  );
}
