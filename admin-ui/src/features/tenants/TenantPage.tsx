// One tenant, for the operator: its state, and what it uses.

import { Alert } from "@mantine/core";
import { useState } from "react";
import { useParams } from "react-router";
import { graphql, useData } from "@/api";
import { messages } from "@/language";
import { DialogButton } from "@/ui/Actions";
import { Facts } from "@/ui/Facts";
import { Missing } from "@/ui/Missing";
import { Page } from "@/ui/Page";
import { Section } from "@/ui/Section";
import { formatDateTime } from "@/ui/Time";
import { DELETION_REFRESH_MS, DeletionProgress } from "./Deletion";
import { LimitsDialog, limitWords } from "./LimitsDialog";
import { ManagedTenant, SignInAddress, TenantStatus, tenantWords } from "./tenant";
import { TenantActions } from "./TenantActions";
import { USAGE_REFRESH_MS, Usage } from "./Usage";

const t = messages({
  usage: ["Usage and limits", "用量与限额"],
  missing: ["There is no such tenant", "此租户不存在"],
  missingHint: ["If it was deleted, nothing of it is left.", "如果它已被删除，则其数据已全部清除。"],
  SUSPENDED: [
    "Nobody can sign in, and its background work waits until it is resumed.",
    "在恢复之前，任何人都无法登录，后台工作也会暂缓。",
  ],
  IMPORTING: ["Nobody can sign in until the whole archive has been read.", "归档全部导入之前，任何人都无法登录。"],
  DELETING: [
    "Its data is being removed. It leaves the list when nothing is left.",
    "正在删除其数据，完成后将从列表中消失。",
  ],
});

const BySlug = graphql(
  `
    query TenantBySlug($slug: String!) {
      tenantBySlug(slug: $slug) {
        ...ManagedTenant
      }
    }
  `,
  [ManagedTenant],
);

const back = { to: "/tenants", label: tenantWords.tenants };

function Shown({ tenant }: { tenant: ManagedTenant }) {
  const { name, slug, status } = tenant;
  const editing = (
    <DialogButton variant="default" size="xs" dialog={(close) => <LimitsDialog tenant={tenant} onClose={close} />}>
      {limitWords.edit}
    </DialogButton>
  );
  return (
    <Page
      title={name}
      description={slug}
      badge={<TenantStatus status={status} />}
      back={back}
      actions={<TenantActions tenant={tenant} large />}
    >
      {status !== "ACTIVE" && <Alert color="yellow">{t[status]}</Alert>}
      <Section>
        <Facts
          columns={3}
          of={[
            [tenantWords.timeZone, tenant.timeZone],
            [tenantWords.created, formatDateTime(tenant.createdAt)],
            [tenantWords.address, <SignInAddress slug={slug} />],
          ]}
        />
      </Section>
      {status === "DELETING" ? (
        <DeletionProgress slug={slug} />
      ) : (
        <Section title={t.usage} actions={status !== "IMPORTING" && editing}>
          <Usage shares={tenant.shares} />
        </Section>
      )}
    </Page>
  );
}

export default function TenantPage() {
  const { slug = "" } = useParams();
  const [isGoing, setGoing] = useState(false);
  const result = useData(BySlug, { slug }, { everyMs: isGoing ? DELETION_REFRESH_MS : USAGE_REFRESH_MS });
  const tenant = result.data?.tenantBySlug;
  if (isGoing !== (tenant?.status === "DELETING")) setGoing(!isGoing);
  if (tenant) return <Shown tenant={tenant} />;
  return <Missing title={tenantWords.tenant} back={back} result={result} text={t.missing} hint={t.missingHint} />;
}
