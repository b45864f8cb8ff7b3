// Deletes a tenant wholly, and shows how far that has come.

import { Progress, Stack, Text } from "@mantine/core";
import { useNavigate } from "react-router";
import { graphql, mutate, useData } from "@/api";
import { formatCount } from "@/features/processes/terms";
import { messages } from "@/language";
import { FormDialog } from "@/ui/FormDialog";
import { Section } from "@/ui/Section";
import { TypedConfirmation, typedAs } from "@/ui/TypedConfirmation";
import { words } from "@/ui/words";
import type { ManagedTenant } from "./tenant";

export const DELETION_REFRESH_MS = 1000;

const t = messages({
  consequence: [
    "Its people, processes, instances, files and logs go for good. Export it first if any of that may be needed.",
    "其成员、流程、实例、附件和日志将被永久删除。如仍可能用到，请先导出。",
  ],
  progress: ["Progress", "进度"],
  counting: ["Counting its rows.", "正在统计数据行数。"],
  deleted: [
    (done: string, all: string) => `${done} of ${all} rows deleted`,
    (done: string, all: string) => `已删除 ${done} / ${all} 行`,
  ],
});

const Delete = graphql(`
  mutation DeleteTenant($slug: String!) {
    deleteTenant(slug: $slug, confirmation: $slug) {
      slug
    }
  }
`);
const Headway = graphql(`
  query TenantDeletion($slug: String!) {
    tenantDeletion(slug: $slug) {
      rowsDeleted
      rows
    }
  }
`);

export function DeletionDialog({ tenant: { slug, name }, onClose }: { tenant: ManagedTenant; onClose: () => void }) {
  const navigate = useNavigate();
  return (
    <FormDialog
      title={`${words.delete}: ${name}`}
      submitLabel={words.delete}
      danger
      initial={{ typed: "" }}
      validate={{ typed: typedAs(slug) }}
      onSubmit={() => mutate(Delete, { slug }).then(() => navigate(`/tenants/${slug}`))}
      onClose={onClose}
    >
      {(form) => (
        <>
          <Text size="sm">{t.consequence}</Text>
          <TypedConfirmation expected={slug} data-autofocus {...form.getInputProps("typed")} />
        </>
      )}
    </FormDialog>
  );
}

export function DeletionProgress({ slug }: { slug: string }) {
  const { rows, rowsDeleted = 0 } =
    useData(Headway, { slug }, { everyMs: DELETION_REFRESH_MS }).data?.tenantDeletion ?? {};
  return (
    <Section title={t.progress}>
      <Stack gap={4}>
        <Progress
          value={rows ? Math.min(100, Math.round((100 * rowsDeleted) / rows)) : 0}
          animated
          aria-label={t.progress}
        />
        <Text size="sm">{rows ? t.deleted(formatCount(rowsDeleted), formatCount(rows)) : t.counting}</Text>
      </Stack>
    </Section>
  );
}
