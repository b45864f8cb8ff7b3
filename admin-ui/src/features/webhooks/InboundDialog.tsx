// Creates or changes an incoming webhook.

import { Autocomplete, NativeSelect, PasswordInput, SimpleGrid, TextInput, Textarea } from "@mantine/core";
import { type ResultOf, graphql, mutate } from "@/api";
import { messages } from "@/language";
import { choicesOf, useProcessChoices } from "@/ui/choices";
import { FormDialog } from "@/ui/FormDialog";
import { words } from "@/ui/words";
import { type Issued, hookWords } from "./signing";

const actions = messages({
  START_PROCESS: ["Start a process", "发起流程"],
  PUBLISH_MESSAGE: ["Publish a message", "发布消息"],
});
const targets = messages({ START_PROCESS: ["Process key", "流程标识"], PUBLISH_MESSAGE: ["Message name", "消息名称"] });
export const schemes = messages({
  STANDARD: ["Standard Webhooks", "Standard Webhooks"],
  HMAC_SHA256: ["HMAC-SHA256 of the body, as GitHub signs", "请求体的 HMAC-SHA256（GitHub 方式）"],
});

const t = messages({
  add: ["New incoming URL", "新建接收 URL"],
  nameHint: ["The last part of the URL: letters, digits, - and _.", "URL 的最后一段，可用字母、数字、- 和 _。"],
  action: ["A delivery will", "收到后"],
  mapping: ["Mapping", "映射"],
  mappingHint: [
    "Rhai that reads payload and headers. Without one, the payload's fields become the variables.",
    "读取 payload 和 headers 的 Rhai 脚本。留空则将内容中的字段直接作为变量。",
  ],
  scheme: ["Signature", "签名方式"],
  signatureHeader: ["Signature header", "签名请求头"],
  idHeader: ["Delivery id header", "投递 ID 请求头"],
});
export { t as inboundWords };

export const InboundFields = graphql(`
  fragment InboundFields on InboundWebhook {
    id
    name
    url
    action
    target
    mapping
    scheme
    signatureHeader
    idHeader
    enabled
    previousSecretExpiresAt
  }
`);
export type Inbound = ResultOf<typeof InboundFields>;

const Create = graphql(`
  mutation CreateInboundWebhook($input: CreateInboundWebhookInput!) {
    createInboundWebhook(input: $input) {
      secret
      url
    }
  }
`);
export const UpdateInbound = graphql(`
  mutation UpdateInboundWebhook($input: UpdateInboundWebhookInput!) {
    updateInboundWebhook(input: $input) {
      id
    }
  }
`);

export const describeAction = ({ action, target }: Inbound) => `${actions[action]}: ${target}`;

export function InboundDialog({
  hook,
  onCreated,
  onClose,
}: {
  hook?: Inbound;
  onCreated?: (issued: Issued) => void;
  onClose: () => void;
}) {
  const keys = useProcessChoices().map(({ value }) => value);
  const initial = {
    name: "",
    action: hook?.action ?? "START_PROCESS",
    target: hook?.target ?? "",
    mapping: hook?.mapping ?? "",
    scheme: "STANDARD" as Inbound["scheme"],
    signatureHeader: "X-Hub-Signature-256",
    idHeader: "X-GitHub-Delivery",
    secret: "",
  };
  async function save({ name, scheme, signatureHeader, idHeader, secret, ...settings }: typeof initial) {
    if (hook) return mutate(UpdateInbound, { input: { id: hook.id, ...settings } });
    const headers = scheme === "HMAC_SHA256" && { signatureHeader, idHeader };
    const { createInboundWebhook } = await mutate(Create, {
      input: { name, scheme, secret: secret || null, ...headers, ...settings },
    });
    onCreated?.(createInboundWebhook);
  }
  return (
    <FormDialog
      title={hook?.name ?? t.add}
      submitLabel={hook ? words.save : words.create}
      size="lg"
      initial={initial}
      onSubmit={save}
      onClose={onClose}
    >
      {({ values, getInputProps: field }) => (
        <>
          {!hook && (
            <TextInput
              label={words.name}
              description={t.nameHint}
              required
              autoComplete="off"
              data-autofocus
              {...field("name")}
            />
          )}
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <NativeSelect label={t.action} data={choicesOf(actions)} {...field("action")} />
            <Autocomplete
              label={targets[values.action]}
              required
              data={values.action === "START_PROCESS" ? keys : []}
              {...field("target")}
            />
          </SimpleGrid>
          <Textarea
            label={t.mapping}
            description={t.mappingHint}
            autosize
            minRows={3}
            spellCheck={false}
            styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
            placeholder="#{ businessKey: payload.id, variables: #{ amount: payload.total } }"
            {...field("mapping")}
          />
          {!hook && <NativeSelect label={t.scheme} data={choicesOf(schemes)} {...field("scheme")} />}
          {values.scheme === "HMAC_SHA256" && (
            <SimpleGrid cols={{ base: 1, sm: 2 }}>
              <TextInput label={t.signatureHeader} required {...field("signatureHeader")} />
              <TextInput label={t.idHeader} required {...field("idHeader")} />
            </SimpleGrid>
          )}
          {!hook && (
            <PasswordInput
              label={hookWords.secret}
              description={hookWords.ownSecret}
              autoComplete="new-password"
              {...field("secret")}
            />
          )}
        </>
      )}
    </FormDialog>
  );
}
