// Deploys dropped files, which are checked as soon as they are there.

import { Alert, Button, Checkbox, Group, Pill, Stack, Text } from "@mantine/core";
import { IconCircleCheck } from "@tabler/icons-react";
import { useState } from "react";
import { ApiError, type ResultOf, graphql, mutate, useData } from "@/api";
import type { Finding } from "@/api/error";
import { Diagram } from "@/diagram/Diagram";
import { useSteps } from "@/diagram/steps";
import { messages } from "@/language";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { FileDrop } from "@/ui/FileDrop";
import { Loaded } from "@/ui/Loaded";
import { attempt } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { RemovablePill } from "@/ui/RemovablePill";
import { Section } from "@/ui/Section";
import { Deployed, DeploymentFields } from "./Deployed";
import { FindingFields, Findings } from "./Findings";
import { type Resource, isBpmn, isDeployable, readResource } from "./modelFiles";
import { terms } from "./terms";

const t = messages({
  title: ["Deploy files", "部署文件"],
  description: [
    "They are checked first, and then deployed together or not at all. Running instances stay on their version.",
    "文件会先经过检查，然后整体部署。运行中的实例仍使用原版本。",
  ],
  drop: ["Drop models and forms here, or choose them", "将模型和表单拖到这里，或点击选择"],
  dropHint: [
    ".bpmn, .bpmn20.xml, .json, .form, .dmn and .rhai files, or a folder of them",
    "支持 .bpmn、.bpmn20.xml、.json、.form、.dmn 和 .rhai 文件，也可拖入整个文件夹",
  ],
  leftOut: [
    (names: string) => `Left out, as neither models nor forms: ${names}`,
    (names: string) => `以下文件不是模型或表单，已忽略：${names}`,
  ],
  check: ["Check", "检查"],
  clean: ["No errors and no warnings.", "没有错误，也没有警告。"],
  blocked: ["Mend the errors, and drop the file again.", "请修正错误后重新拖入文件。"],
  force: [
    "Deploy although instances could get stuck. This is audited.",
    "即使实例可能卡住也要部署。此操作会记入审计日志。",
  ],
  deploy: ["Deploy", "部署"],
});

const Check = graphql(
  `
    query CheckFiles($resources: [ResourceInput!]!) {
      checkModel(input: { resources: $resources }) {
        findings {
          ...FindingFields
        }
      }
    }
  `,
  [FindingFields],
);
const Deploy = graphql(
  `
    mutation DeployFiles($input: DeployInput!) {
      deploy(input: $input) {
        ...DeploymentFields
      }
    }
  `,
  [DeploymentFields],
);

type Deployment = ResultOf<typeof DeploymentFields>;

/** The file with the gravest finding is drawn, or else the first that can be. */
function Checked({ resources, findings }: { resources: Resource[]; findings: Finding[] }) {
  const drawable = resources.filter(({ name }) => isBpmn(name));
  const having = (severity: string) =>
    drawable.find(({ name }) => findings.some((each) => each.resource === name && each.severity === severity));
  const drawn = having("ERROR") ?? having("WARNING") ?? drawable.at(0);
  const steps = useSteps(drawn?.content);
  const marks = findings.flatMap(({ resource, elementId, severity }) =>
    resource === drawn?.name && elementId
      ? [{ elementId, mark: severity === "ERROR" ? "error" : "warning" } as const]
      : [],
  );
  return (
    <>
      {drawn && steps.all.length > 0 && (
        <Diagram
          xml={drawn.content}
          label={terms.diagramOf(drawn.name)}

          marks={marks}
          focus={marks[0]?.elementId}
        />
      )}
      {findings.length > 0 ? (
        <Findings findings={findings} nameOf={steps.nameOf} />
      ) : (
        <Alert role="status" icon={<IconCircleCheck />}>
          {t.clean}
        </Alert>
      )}
    </>
  );
}

function Checking({ resources, onDeployed }: { resources: Resource[]; onDeployed: (deployment: Deployment) => void }) {
  const check = useData(Check, { resources });
  const [force, setForce] = useState(false);
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const refusedFor = error instanceof ApiError && error.findings.length > 0 ? error.findings : undefined;
  const findings = refusedFor ?? check.data?.checkModel.findings ?? [];
  const errors = findings.filter(({ severity }) => severity === "ERROR");
  const isForceable = errors.length > 0 && errors.every(({ forceable }) => forceable);

  async function deploy() {
    setBusy(true);
    await mutate(Deploy, { input: { resources, force } }).then((data) => onDeployed(data.deploy), setError);
    setBusy(false);
  }
  return (
    <Section title={t.check}>
      <Loaded result={check}>
        {() => (
          <Stack>
            <Checked resources={resources} findings={findings} />
            <ErrorAlert error={!refusedFor && error} />
            <Group justify="end">
              {isForceable && (
                <Checkbox label={t.force} checked={force} onChange={(event) => setForce(event.target.checked)} />
              )}
              {errors.length > 0 && !isForceable && (
                <Text size="sm" c="dimmed">
                  {t.blocked}
                </Text>
              )}
              <Button
                color={force ? "red" : undefined}
                disabled={errors.length > 0 && !force}
                loading={isBusy}
                onClick={() => void deploy()}
              >
                {t.deploy}
              </Button>
            </Group>
          </Stack>
        )}
      </Loaded>
    </Section>
  );
}

export default function DeployPage() {
  const [{ resources, revision }, setFiles] = useState({ resources: [] as Resource[], revision: 0 });
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const [deployment, setDeployment] = useState<Deployment>();
  const change = (edit: (resources: Resource[]) => Resource[]) =>
    setFiles((files) => ({ resources: edit(files.resources), revision: files.revision + 1 }));

  async function add(files: File[]) {
    const added = await Promise.all(files.filter(({ name }) => isDeployable(name)).map(readResource));
    setLeftOut(files.map(({ name }) => name).filter((name) => !isDeployable(name)));
    setDeployment(undefined);
    change((present) => [...present.filter(({ name }) => !added.some((each) => each.name === name)), ...added]);
  }
  function finish(deployment: Deployment) {
    setDeployment(deployment);
    setLeftOut([]);
    change(() => []);
  }
  return (
    <Page title={t.title} description={t.description} back={{ to: "/processes", label: terms.processes }}>
      {deployment && <Deployed deployment={deployment} />}
      <Section>
        <Stack gap="sm">
          <FileDrop multiple title={t.drop} hint={t.dropHint} onFiles={(files) => void attempt(() => add(files))} />
          {resources.length > 0 && (
            <Pill.Group>
              {resources.map((resource, at) => (
                <RemovablePill
                  key={at}
                  text={resource.name}
                  onRemove={() => change((present) => present.filter((each) => each !== resource))}
                />
              ))}
            </Pill.Group>
          )}
          {leftOut.length > 0 && (
            <Text size="xs" c="dimmed">
              {t.leftOut(leftOut.join(", "))}
            </Text>
          )}
        </Stack>
      </Section>
      {resources.length > 0 && <Checking key={revision} resources={resources} onDeployed={finish} />}
    </Page>
  );
}
