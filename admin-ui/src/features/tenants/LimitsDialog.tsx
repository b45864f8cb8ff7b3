import { Text } from "@mantine/core";
import { graphql, mutate } from "@/api";
import { formatCount } from "@/features/processes/terms";
import { messages } from "@/language";
import { type Count, CountBox, within } from "@/ui/CountBox";
import { FormDialog } from "@/ui/FormDialog";
import { LARGEST_LIMIT, SHARE_KINDS, type ShareKind, shareNames } from "./shares";
import type { ManagedTenant } from "./tenant";

const t = messages({
  edit: ["Edit limits", "修改限额"],
  hint: [
    "An empty box stands for the server's default. Lowering a limit removes nothing.",
    "留空表示使用服务器的默认值。调低限额不会删除任何内容。",
  ],
  usual: [(limit: string) => `Default: ${limit}`, (limit: string) => `默认：${limit}`],
});
export { t as limitWords };

const SetLimits = graphql(`
  mutation SetTenantLimits($slug: String!, $limits: TenantLimitsInput!) {
    setTenantLimits(slug: $slug, limits: $limits) {
      id
    }
  }
`);

const forEachShare = <Value,>(valueOf: (kind: ShareKind) => Value) =>
  Object.fromEntries(SHARE_KINDS.map((kind) => [kind, valueOf(kind)])) as Record<ShareKind, Value>;

export function LimitsDialog({
  tenant: { slug, name, shares },
  onClose,
}: {
  tenant: ManagedTenant;
  onClose: () => void;
}) {
  return (
    <FormDialog
      title={`${t.edit}: ${name}`}
      initial={forEachShare<Count>((kind) => (shares[kind].isDefault ? null : shares[kind].limit))}
      validate={forEachShare(() => within(1, LARGEST_LIMIT))}
      onSubmit={(limits) => mutate(SetLimits, { slug, limits })}
      onClose={onClose}
    >
      {(form) => (
        <>
          <Text size="sm">{t.hint}</Text>
          {SHARE_KINDS.map((kind) => (
            <CountBox
              key={kind}
              label={shareNames[kind]}
              description={t.usual(formatCount(shares[kind].defaultLimit))}
              {...form.getInputProps(kind)}
            />
          ))}
        </>
      )}
    </FormDialog>
  );
}
