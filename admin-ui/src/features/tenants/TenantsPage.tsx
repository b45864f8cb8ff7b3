import { Divider, PasswordInput, Select, TextInput } from "@mantine/core";
import { IconBuildings, IconPlus } from "@tabler/icons-react";
import { graphql, mutate } from "@/api";
import { messages } from "@/language";
import { DialogButton } from "@/ui/Actions";
import { timeZoneChoices } from "@/ui/choices";
import { Empty } from "@/ui/Empty";
import { Copyable, TwoLines } from "@/ui/Facts";
import { FormDialog } from "@/ui/FormDialog";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { formatDate } from "@/ui/Time";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";

const t = messages({
  title: ["Tenants", "租户"],
  description: [
    "Organisations on this server. They share nothing, and you cannot read their data.",
    "此服务器上的各个组织。它们互不共享任何内容，您也无法读取其数据。",
  ],
  add: ["New tenant", "新建租户"],
  tenant: ["Tenant", "租户"],
  slug: ["Short name", "简称"],
  slugHint: [
    "What its people type to sign in: letters, digits, - and _. It cannot be changed.",
    "成员登录时填写，可用字母、数字、- 和 _，创建后不可更改。",
  ],
  timeZone: ["Time zone", "时区"],
  firstAdmin: ["Its first administrator", "首位管理员"],
  username: ["Username", "用户名"],
  password: ["Password", "密码"],
  passwordHint: ["At least 8 characters.", "至少 8 个字符。"],
  address: ["Where they sign in", "登录地址"],
  created: ["Created", "创建时间"],
  none: ["No tenants yet", "还没有租户"],
  noneHint: ["Create one for each organisation that will use Stepwell.", "请为每个使用 Stepwell 的组织创建一个租户。"],
});

const Tenants = graphql(`
  query Tenants($after: String) {
    tenants(first: 25, after: $after) {
      nodes {
        id
        slug
        name
        timeZone
        createdAt
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const Create = graphql(`
  mutation CreateTenant($input: CreateTenantInput!) {
    createTenant(input: $input) {
      id
    }
  }
`);

function TenantDialog({ onClose }: { onClose: () => void }) {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return (
    <FormDialog
      title={t.add}
      submitLabel={words.create}
      onClose={onClose}
      initial={{ name: "", slug: "", timeZone, adminUsername: "admin", adminPassword: "" }}
      onSubmit={(input) => mutate(Create, { input })}
    >
      {(form) => (
        <>
          <TextInput label={words.name} required data-autofocus {...form.getInputProps("name")} />
          <TextInput label={t.slug} description={t.slugHint} required {...form.getInputProps("slug")} />
          <Select
            label={t.timeZone}
            data={timeZoneChoices(timeZone)}
            searchable
            allowDeselect={false}
            {...form.getInputProps("timeZone")}
          />
          <Divider label={t.firstAdmin} labelPosition="left" />
          <TextInput label={t.username} required autoComplete="off" {...form.getInputProps("adminUsername")} />
          <PasswordInput
            label={t.password}
            description={t.passwordHint}
            required
            autoComplete="new-password"
            {...form.getInputProps("adminPassword")}
          />
        </>
      )}
    </FormDialog>
  );
}

export default function TenantsPage() {
  const list = usePaged(Tenants, {}, (data) => data.tenants);
  const add = (
    <DialogButton leftSection={<IconPlus size={16} />} dialog={(close) => <TenantDialog onClose={close} />}>
      {t.add}
    </DialogButton>
  );
  return (
    <Page title={t.title} description={t.description} actions={add}>
      <PagedTable
        list={list}
        empty={<Empty icon={IconBuildings} title={t.none} hint={t.noneHint} />}
        columns={[
          { title: t.tenant, cell: ({ name, slug }) => <TwoLines first={name} second={slug} /> },
          {
            title: t.address,
            cell: ({ slug }) => <Copyable text={`${location.origin}/sign-in?tenant=${slug}`} />,
            desktopOnly: true,
          },
          { title: t.timeZone, cell: (tenant) => tenant.timeZone, desktopOnly: true },
          { title: t.created, cell: (tenant) => formatDate(tenant.createdAt) },
        ]}
      />
    </Page>
  );
}
