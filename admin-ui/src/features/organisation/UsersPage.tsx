import { Button, Group } from "@mantine/core";
import { IconFileImport, IconPlus, IconUsers } from "@tabler/icons-react";
import { Link } from "react-router";
import { graphql } from "@/api";
import { messages } from "@/language";
import { DialogButton } from "@/ui/Actions";
import { choicesOf, useDepartmentChoices, useRoleChoices } from "@/ui/choices";
import { Empty } from "@/ui/Empty";
import { Tags, TwoLines } from "@/ui/Facts";
import { FilterBar, SelectFilter } from "@/ui/FilterBar";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { nameOf } from "@/ui/Person";
import { SearchBox } from "@/ui/SearchBox";
import { Tag } from "@/ui/StatusBadge";
import { useFilters } from "@/ui/useFilters";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { ManagedUser, fields } from "./user";
import { UserActions } from "./UserActions";
import { UserDialog } from "./UserDialog";

const t = messages({
  title: ["Users", "用户"],
  description: ["Everyone who can sign in, make requests or be given tasks.", "可以登录、发起申请或处理任务的所有人。"],
  add: ["New user", "新建用户"],
  import: ["Import", "导入"],
  role: ["Role", "角色"],
  search: ["Name or username", "姓名或用户名"],
  none: ["No user matches", "没有符合条件的用户"],
  noneHint: ["Try fewer words, or clear a filter.", "请减少关键词，或清除筛选条件。"],
});

const Users = graphql(
  `
    query Users($filter: UserFilter, $after: String) {
      users(filter: $filter, first: 25, after: $after) {
        nodes {
          ...ManagedUser
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [ManagedUser],
);

export default function UsersPage() {
  const [{ search, role, department, status }, setFilters] = useFilters("search", "role", "department", "status");
  const filter = {
    search: search || null,
    role: role || null,
    departmentId: department || null,
    enabled: status ? status === "enabled" : null,
  };
  const list = usePaged(Users, { filter }, (data) => data.users);
  const actions = (
    <>
      <Button variant="default" component={Link} to="/users/import" leftSection={<IconFileImport size={16} />}>
        {t.import}
      </Button>
      <DialogButton leftSection={<IconPlus size={16} />} dialog={(close) => <UserDialog onClose={close} />}>
        {t.add}
      </DialogButton>
    </>
  );
  return (
    <Page title={t.title} description={t.description} actions={actions}>
      <FilterBar>
        <SearchBox value={search} onChange={(search) => setFilters({ search })} placeholder={t.search} />
        <SelectFilter label={t.role} data={useRoleChoices()} value={role} onChange={(role) => setFilters({ role })} />
        <SelectFilter
          label={fields.department}
          data={useDepartmentChoices()}
          value={department}
          onChange={(department) => setFilters({ department })}
        />
        <SelectFilter
          label={words.status}
          data={choicesOf({ enabled: fields.enabled, disabled: fields.disabled })}
          value={status}
          onChange={(status) => setFilters({ status })}
        />
      </FilterBar>
      <PagedTable
        list={list}
        empty={<Empty icon={IconUsers} title={t.none} hint={t.noneHint} />}
        columns={[
          {
            title: fields.user,
            cell: (user) => (
              <Group gap="xs">
                <div style={{ minWidth: "9em" }}>
                  <TwoLines
                    first={nameOf(user)}
                    second={[user.name && user.username, user.email].filter(Boolean).join(" · ")}
                  />
                </div>
                {user.isErased ? (
                  <Tag>{fields.erased}</Tag>
                ) : (
                  !user.enabled && <Tag tone="warning">{fields.disabled}</Tag>
                )}
              </Group>
            ),
          },
          { title: fields.roles, cell: (user) => <Tags of={user.roles} /> },
          { title: fields.department, cell: (user) => user.department?.path, desktopOnly: true },
          { title: fields.manager, cell: (user) => user.manager && nameOf(user.manager), desktopOnly: true },
          { title: "", cell: (user) => !user.isErased && <UserActions user={user} /> },
        ]}
      />
    </Page>
  );
}
