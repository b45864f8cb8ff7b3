import { Autocomplete, Group, Radio, Stack, Text, TextInput } from "@mantine/core";
import { IconPlus, IconShieldLock } from "@tabler/icons-react";
import { type ResultOf, graphql, mutate } from "@/api";
import { messages } from "@/language";
import { ActionMenu, DialogButton } from "@/ui/Actions";
import { useProcessChoices } from "@/ui/choices";
import { deletion } from "@/ui/deletion";
import { Empty } from "@/ui/Empty";
import { FormDialog } from "@/ui/FormDialog";
import { attempt } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { RemovablePill } from "@/ui/RemovablePill";
import { Tag } from "@/ui/StatusBadge";
import { TextLink } from "@/ui/TextLink";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { PERMISSIONS, permissionHints, permissionNames } from "./permissions";

const t = messages({
  title: ["Roles", "角色"],
  description: [
    "Models give tasks to roles. Permissions let a role's holders do more than work their own tasks.",
    "流程将任务分配给角色。权限让角色成员除了处理自己的任务外还能做更多事。",
  ],
  add: ["New role", "新建角色"],
  role: ["Role", "角色"],
  holders: ["Holders", "成员"],
  seeHolders: ["See who", "查看成员"],
  nobody: ["Nobody", "无人担任"],
  permissions: ["Permissions", "权限"],
  permission: ["Permission", "权限"],
  everything: ["Everything", "全部权限"],
  ownTasks: ["Only their own tasks", "仅处理自己的任务"],
  grant: ["Give a permission", "授予权限"],
  revoked: ["The permission is taken back.", "权限已收回。"],
  process: ["Process key", "流程标识"],
  everyProcess: ["Every process", "所有流程"],
  deleteHint: [
    "Everyone who holds it loses it. Tasks for it go to the administrators.",
    "所有成员都将失去此角色，分配给它的任务将转给管理员。",
  ],
  none: ["No roles yet", "还没有角色"],
});

const Roles = graphql(`
  query Roles($after: String) {
    roles(first: 25, after: $after) {
      nodes {
        name
        held
        permissions {
          permission
          process
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const Create = graphql(`
  mutation CreateRole($name: String!) {
    createRole(name: $name) {
      name
    }
  }
`);
const Delete = graphql(`
  mutation DeleteRole($name: String!) {
    deleteRole(name: $name) {
      name
    }
  }
`);
const Grant = graphql(`
  mutation Grant($input: PermissionInput!) {
    grantPermission(input: $input) {
      name
    }
  }
`);
const Revoke = graphql(`
  mutation Revoke($input: PermissionInput!) {
    revokePermission(input: $input) {
      name
    }
  }
`);

type Role = ResultOf<typeof Roles>["roles"]["nodes"][number];

function GrantDialog({ role, onClose }: { role: string; onClose: () => void }) {
  const keys = useProcessChoices().map(({ value }) => value);
  return (
    <FormDialog
      title={`${t.grant}: ${role}`}
      submitLabel={words.save}
      onClose={onClose}
      initial={{ permission: "VIEW" as (typeof PERMISSIONS)[number], process: "" }}
      onSubmit={({ permission, process }) =>
        mutate(Grant, { input: { role, permission, process: process.trim() || null } })
      }
    >
      {(form) => (
        <>
          <Radio.Group label={t.permission} {...form.getInputProps("permission")}>
            <Stack gap="xs" mt="xs">
              {PERMISSIONS.map((each) => (
                <Radio key={each} value={each} label={permissionNames[each]} description={permissionHints[each]} />
              ))}
            </Stack>
          </Radio.Group>
          <Autocomplete label={t.process} placeholder={t.everyProcess} data={keys} {...form.getInputProps("process")} />
        </>
      )}
    </FormDialog>
  );
}

function Permissions({ role }: { role: Role }) {
  if (role.name === "admin") return t.everything;
  if (role.permissions.length === 0)
    return (
      <Text size="sm" c="dimmed">
        {t.ownTasks}
      </Text>
    );
  return (
    <Group gap={4}>
      {role.permissions.map((grant) => {
        const text = `${permissionNames[grant.permission]} · ${grant.process ?? t.everyProcess}`;
        const input = { role: role.name, permission: grant.permission, process: grant.process };
        return (
          <RemovablePill
            key={text}
            text={text}
            onRemove={() => void attempt(() => mutate(Revoke, { input }), t.revoked)}
          />
        );
      })}
    </Group>
  );
}

function RoleActions({ name }: { name: string }) {
  return (
    <ActionMenu
      subject={name}
      actions={[
        { label: t.grant, dialog: (close) => <GrantDialog role={name} onClose={close} /> },
        deletion(name, t.deleteHint, () => mutate(Delete, { name })),
      ]}
    />
  );
}

export default function RolesPage() {
  const list = usePaged(Roles, {}, (data) => data.roles);
  const create = (close: () => void) => (
    <FormDialog
      title={t.add}
      submitLabel={words.create}
      initial={{ name: "" }}
      onSubmit={(values) => mutate(Create, values)}
      onClose={close}
    >
      {(form) => <TextInput label={words.name} required data-autofocus {...form.getInputProps("name")} />}
    </FormDialog>
  );
  return (
    <Page
      title={t.title}
      description={t.description}
      actions={
        <DialogButton leftSection={<IconPlus size={16} />} dialog={create}>
          {t.add}
        </DialogButton>
      }
    >
      <PagedTable
        list={list}
        empty={<Empty icon={IconShieldLock} title={t.none} />}
        columns={[
          {
            title: t.role,
            cell: (role) => (
              <Text size="sm" fw={500}>
                {role.name}
              </Text>
            ),
          },
          { title: t.permissions, cell: (role) => <Permissions role={role} /> },
          {
            title: t.holders,
            desktopOnly: true,
            cell: ({ name, held }) =>
              held ? (
                <TextLink to={`/users?role=${encodeURIComponent(name)}`}>{t.seeHolders}</TextLink>
              ) : (
                <Tag tone="warning">{t.nobody}</Tag>
              ),
          },
          { title: "", cell: ({ name }) => name !== "admin" && <RoleActions name={name} /> },
        ]}
      />
    </Page>
  );
}
