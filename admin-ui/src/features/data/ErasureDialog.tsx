// Erases a person, or an instance's data, after showing what that touches.

import { Alert, Checkbox, TagsInput, Text } from "@mantine/core";
import { useNavigate } from "react-router";
import { type ResultOf, graphql, mutate, useData } from "@/api";
import { formatCount } from "@/features/processes/terms";
import { messages } from "@/language";
import { Facts, Tags } from "@/ui/Facts";
import { FormDialog } from "@/ui/FormDialog";
import { Loaded } from "@/ui/Loaded";
import { nameOf } from "@/ui/Person";
import { TypedConfirmation, typedAs } from "@/ui/TypedConfirmation";
import { words } from "@/ui/words";

const t = messages({
  erase: ["Erase", "擦除"],
  eraseData: ["Erase its data", "擦除其数据"],
  person: [
    (pseudonym: string) =>
      `Their name, address, comments, files and personal variables go for good. Their decisions stay on record as “${pseudonym}”.`,
    (pseudonym: string) => `其姓名、邮箱、评论、附件和个人变量将被永久擦除。其所做的决定会以化名“${pseudonym}”保留。`,
  ],
  instance: [
    "All its variables, comments and files, and its title, go for good, also in what it called. Its number, and who decided what, stay on record.",
    "该实例及其调用的实例中的全部变量、评论、附件和标题将被永久擦除。编号以及各人的决定会保留。",
  ],
  requests: ["Requests", "申请"],
  running: ["Still running", "仍在进行"],
  tasks: ["Open tasks, to be passed on", "将转给他人的待办"],
  decisions: ["Decisions that stay", "保留的决定"],
  files: ["Files", "附件"],
  names: ["Replaced wherever they appear", "在所有位置被替换的文字"],
  variables: ["Personal variables", "个人变量"],
  models: [
    (keys: string) => `These models name them, and are not rewritten. Publish new versions: ${keys}`,
    (keys: string) => `以下模型中写有此人，且不会被改写，请发布新版本：${keys}`,
  ],
  isCancelled: ["It is still running, and will be cancelled.", "该实例仍在运行，将被取消。"],
  cancelRequests: ["Cancel their running requests", "取消其进行中的申请"],
  cancelHint: ["Otherwise those go on without the erased values.", "否则这些申请会在缺少被擦除数据的情况下继续。"],
  otherNames: ["Former names and addresses", "曾用名和旧邮箱"],
  otherNamesHint: ["These are replaced too. Type one, then Enter.", "这些文字也会被替换。输入后按回车。"],
});
export { t as erasureWords };

const Preview = graphql(`
  query ErasurePreview($input: ErasureInput!) {
    erasurePreview(input: $input) {
      confirmation
      pseudonym
      names
      requests
      runningRequests
      openTasks
      decisions
      files
      personalVariables
      modelsNamingThem
    }
  }
`);
const Erase = graphql(`
  mutation Erase($input: ErasureInput!, $confirmation: String!) {
    erase(input: $input, confirmation: $confirmation) {
      id
    }
  }
`);

function Reach({ preview, isPerson }: { preview: ResultOf<typeof Preview>["erasurePreview"]; isPerson: boolean }) {
  const { runningRequests, modelsNamingThem } = preview;
  return (
    <>
      <Text size="sm">{isPerson ? t.person(nameOf({ username: preview.pseudonym ?? "" })) : t.instance}</Text>
      <Facts
        columns={3}
        of={[
          [t.requests, isPerson && formatCount(preview.requests)],
          [t.running, isPerson && formatCount(runningRequests)],
          [t.tasks, isPerson && formatCount(preview.openTasks)],
          [t.files, formatCount(preview.files)],
          [t.decisions, formatCount(preview.decisions)],
        ]}
      />
      <Facts
        columns={1}
        of={[
          [t.names, preview.names.length > 0 && <Tags of={preview.names} />],
          [t.variables, isPerson && <Tags of={preview.personalVariables} otherwise={words.none} />],
        ]}
      />
      {!isPerson && runningRequests > 0 && <Alert color="yellow">{t.isCancelled}</Alert>}
      {modelsNamingThem.length > 0 && <Alert color="yellow">{t.models(modelsNamingThem.join(", "))}</Alert>}
    </>
  );
}

type Props = { subject: { userId: string } | { instanceId: string }; name: string; onClose: () => void };

export function ErasureDialog({ subject, name, onClose }: Props) {
  const navigate = useNavigate();
  const result = useData(Preview, { input: subject });
  const confirmation = result.data?.erasurePreview.confirmation ?? "";
  const isPerson = "userId" in subject;
  return (
    <FormDialog
      title={`${isPerson ? t.erase : t.eraseData}: ${name}`}
      submitLabel={t.erase}
      size="lg"
      danger
      isReady={!!result.data}
      initial={{ typed: "", cancelRequests: false, otherNames: [] as string[] }}
      validate={{ typed: typedAs(confirmation) }}
      onClose={onClose}
      onSubmit={async ({ cancelRequests, otherNames }) => {
        await mutate(Erase, { input: { ...subject, cancelRequests, otherNames }, confirmation }, { quiet: true });
        await navigate("/data?tab=erasures");
      }}
    >
      {(form) => (
        <Loaded result={result}>
          {({ erasurePreview: preview }) => (
            <>
              <Reach preview={preview} isPerson={isPerson} />
              {isPerson && preview.runningRequests > 0 && (
                <Checkbox
                  label={t.cancelRequests}
                  description={t.cancelHint}
                  {...form.getInputProps("cancelRequests", { type: "checkbox" })}
                />
              )}
              {isPerson && (
                <TagsInput
                  label={t.otherNames}
                  description={t.otherNamesHint}
                  splitChars={[]}
                  {...form.getInputProps("otherNames")}
                />
              )}
              <TypedConfirmation expected={confirmation} {...form.getInputProps("typed")} />
            </>
          )}
        </Loaded>
      )}
    </FormDialog>
  );
}
