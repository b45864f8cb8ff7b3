// One version of a process, and the list of its others.

import { Button } from "@mantine/core";
import { Link, useNavigate, useParams } from "react-router";
import { type ResultOf, ask, graphql, useData } from "@/api";
import { Diagram } from "@/diagram/Diagram";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { ActionMenu } from "@/ui/Actions";
import { Missing } from "@/ui/Missing";
import { attempt } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { saveFile } from "@/ui/saveFile";
import { Section } from "@/ui/Section";
import { Tag } from "@/ui/StatusBadge";
import { useFilters } from "@/ui/useFilters";
import { instancesAddress } from "./addresses";
import { StepMap } from "./StepMap";
import { nameOfProcess, terms } from "./terms";
import { Versions } from "./Versions";

const t = messages({
  edit: ["Open in the studio", "在设计器中打开"],
  deploy: ["Deploy a new version", "部署新版本"],
  source: ["Download the deployed file", "下载部署的文件"],
  bpmn: ["Download as BPMN", "下载为 BPMN"],
  missing: ["There is no such process or version", "此流程或版本不存在"],
  missingHint: ["It may have been deleted, or the address is mistyped.", "它可能已被删除，或地址有误。"],
});

const Process = graphql(`
  query ManagedProcess($key: String!, $version: Int) {
    process(key: $key, version: $version) {
      key
      name
      description
      version
      diagram
    }
    latest: process(key: $key) {
      version
    }
  }
`);
const Files = graphql(`
  query ProcessFiles($key: String!, $version: Int) {
    process(key: $key, version: $version) {
      bpmn
      source {
        name
        content
      }
    }
  }
`);

type Shown = NonNullable<ResultOf<typeof Process>["process"]>;

const back = { to: "/processes", label: terms.processes };

function Actions({ process: { key, version } }: { process: Shown }) {
  const viewer = useViewer();
  const navigate = useNavigate();
  const save = (format: "source" | "bpmn") =>
    attempt(async () => {
      const { process } = await ask(Files, { key, version });
      if (process && format === "source") saveFile(process.source.name, process.source.content);
      else if (process) saveFile(`${key}.bpmn`, process.bpmn);
    });
  return (
    <>
      {viewer.may("VIEW", key) && (
        <Button variant="default" component={Link} to={instancesAddress({ process: key })}>
          {terms.instances}
        </Button>
      )}
      {viewer.may("DESIGN", key) && (
        <>
          <Button component={Link} to={`/studio/${encodeURIComponent(key)}`}>
            {t.edit}
          </Button>
          <ActionMenu
            large
            subject={key}
            actions={[
              { label: t.deploy, act: () => navigate("/deploy") },
              { label: t.source, act: () => save("source") },
              { label: t.bpmn, act: () => save("bpmn") },
            ]}
          />
        </>
      )}
    </>
  );
}

export default function ProcessPage() {
  const { key = "" } = useParams();
  const [{ version }] = useFilters("version");
  const viewer = useViewer();
  const result = useData(Process, { key, version: Number(version) || null });
  const { process, latest } = result.data ?? {};
  if (!process || !latest) {
    return <Missing title={key} back={back} result={result} text={t.missing} hint={t.missingHint} />;
  }
  const name = nameOfProcess(process);
  return (
    <Page
      title={name}
      back={back}
      description={process.description ?? key}
      actions={<Actions process={process} />}
      badge={
        <Tag tone={process.version === latest.version ? "info" : "warning"}>{terms.versionOf(process.version)}</Tag>
      }
    >
      {viewer.may("VIEW", key) ? (
        <StepMap processKey={key} version={process.version} initialView="open" />
      ) : (
        <Section>
          <Diagram xml={process.diagram} processKey={key} label={terms.diagramOf(name)} />
        </Section>
      )}
      <Versions processKey={key} shown={process.version} latest={latest.version} />
    </Page>
  );
}
