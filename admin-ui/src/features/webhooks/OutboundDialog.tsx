// Creates or changes an outgoing webhook.

import { TagsInput, TextInput } from "@mantine/core";
import { type ResultOf, graphql, mutate, useData } from "@/api";
import { messages } from "@/language";
import { useProcessChoices } from "@/ui/choices";
import { TwoLines } from "@/ui/Facts";
import { FormDialog } from "@/ui/FormDialog";
import { words } from "@/ui/words";
import { type Issued, hookWords } from "./signing";

const t = messages({
  add: ["New endpoint", "新建端点"],
  description: ["Description", "说明"],
  events: ["Events", "事件"],
  eventsHint: [
    "Pick some, or type a pattern such as task.* or emitted.NAME.",
    "选择事件，或输入 task.*、emitted.名称 这样的模式。",
  ],
  processes: ["Processes", "流程"],
  processesHint: ["Leave it empty for all of them.", "留空表示所有流程。"],
  variables: ["Variables to send", "要发送的变量"],
  variablesHint: ["Only those that you name here leave Stepwell.", "只有在这里列出的变量才会被发送。"],
});
export { t as outboundWords };

export const OutboundFields = graphql(`
  fragment OutboundFields on Webhook {
    id
    url
    description
    events
    processes
    variables
    enabled
    disabledReason
    previousSecretExpiresAt
    pendingCount
    failedCount
  }
`);
export type Outbound = ResultOf<typeof OutboundFields>;

const EventTypes = graphql(`
  query EventTypes {
    eventTypes {
      name
      description
    }
  }
`);
const Create = graphql(`
  mutation CreateWebhook($input: CreateWebhookInput!) {
    createWebhook(input: $input) {
      secret
    }
  }
`);
export const UpdateOutbound = graphql(`
  mutation UpdateWebhook($input: UpdateWebhookInput!) {
    updateWebhook(input: $input) {
      id
    }
  }
`);

export function OutboundDialog({
  hook,
  onCreated,
  onClose,
}: {
  hook?: Outbound;
  onCreated?: (issued: Issued) => void;
  onClose: () => void;
}) {
  const types = new Map(useData(EventTypes, {}).data?.eventTypes.map(({ name, description }) => [name, description]));
  const keys = useProcessChoices().map(({ value }) => value);
  const initial = {
    url: hook?.url ?? "",
    description: hook?.description ?? "",
    events: hook?.events ?? [],
    processes: hook?.processes ?? [],
    variables: hook?.variables ?? [],
  };
  async function save(values: typeof initial) {
    const input = { ...values, processes: values.processes.length > 0 ? values.processes : ["*"] };
    if (hook) return mutate(UpdateOutbound, { input: { id: hook.id, ...input } });
    const { createWebhook } = await mutate(Create, { input });
    onCreated?.(createWebhook);
  }
  return (
    <FormDialog
      title={hook ? words.edit : t.add}
      submitLabel={hook ? words.save : words.create}
      size="lg"
      initial={initial}
      onSubmit={save}
      onClose={onClose}
    >
      {(form) => (
        <>
          <TextInput
            label={hookWords.url}
            required
            placeholder="https://example.com/stepwell"
            data-autofocus
            {...form.getInputProps("url")}
          />
          <TextInput label={t.description} {...form.getInputProps("description")} />
          <TagsInput
            label={t.events}
            description={t.eventsHint}
            withAsterisk
            data={[...types.keys()]}
            renderOption={({ option }) => (
              <div>
                <TwoLines first={option.value} second={types.get(option.value)} />
              </div>
            )}
            {...form.getInputProps("events")}
          />
          <TagsInput
            label={t.processes}
            description={t.processesHint}
            data={keys}
            {...form.getInputProps("processes")}
          />
          <TagsInput label={t.variables} description={t.variablesHint} {...form.getInputProps("variables")} />
        </>
      )}
    </FormDialog>
  );
}
