// Creates or changes an outgoing webhook.

import { TextInput } from "@mantine/core";
import { type ResultOf, graphql, mutate } from "@/api";
import { messages } from "@/language";
import { FormDialog } from "@/ui/FormDialog";
import { words } from "@/ui/words";
import { EventChoice, eventWords } from "./EventChoice";
import { type Issued, hookWords } from "./signing";

export const outboundWords = messages({ add: ["New endpoint", "新建端点"] });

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
      title={hook ? words.edit : outboundWords.add}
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
          <TextInput label={eventWords.description} {...form.getInputProps("description")} />
          <EventChoice field={form.getInputProps} />
        </>
      )}
    </FormDialog>
  );
}
