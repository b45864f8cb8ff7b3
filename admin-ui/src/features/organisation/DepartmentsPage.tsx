import { Group, Select, Text, TextInput } from "@mantine/core";
import { IconCornerDownRight, IconPlus, IconSitemap } from "@tabler/icons-react";
import { type ResultOf, graphql, mutate } from "@/api";
import { messages } from "@/language";
import { ActionMenu, DialogButton } from "@/ui/Actions";
import { useDepartmentChoices } from "@/ui/choices";
import { deletion } from "@/ui/deletion";
import { Empty } from "@/ui/Empty";
import { FormDialog } from "@/ui/FormDialog";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { TextLink } from "@/ui/TextLink";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { fields } from "./user";

const t = messages({
  title: ["Departments", "部门"],
  description: ["Processes can route a request by its requester's department.", "流程可以按申请人所在的部门来流转。"],
  add: ["New department", "新建部门"],
  addBelow: ["Add one below it", "添加下级部门"],
  parent: ["Part of", "上级部门"],
  top: ["The top level", "最上级"],
  members: ["Members", "成员"],
  seeMembers: ["See who", "查看成员"],
  deleteHint: ["Its members are left without a department.", "其成员将不再属于任何部门。"],
  none: ["No departments yet", "还没有部门"],
  noneHint: ["Add them here, or let an import of users create them.", "可以在这里添加，也可以在导入用户时自动创建。"],
});

const INDENT_PIXELS = 20;

const Departments = graphql(`
  query Departments($after: String) {
    departments(first: 50, after: $after) {
      nodes {
        id
        name
        path
        parentId
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const Create = graphql(`
  mutation CreateDepartment($input: CreateDepartmentInput!) {
    createDepartment(input: $input) {
      id
    }
  }
`);
const Update = graphql(`
  mutation UpdateDepartment($input: UpdateDepartmentInput!) {
    updateDepartment(input: $input) {
      id
    }
  }
`);
const Delete = graphql(`
  mutation DeleteDepartment($id: ID!) {
    deleteDepartment(id: $id) {
      id
    }
  }
`);

type Department = ResultOf<typeof Departments>["departments"]["nodes"][number];

function DepartmentDialog({
  department,
  below,
  onClose,
}: {
  department?: Department;
  below?: string;
  onClose: () => void;
}) {
  const parents = useDepartmentChoices().filter(
    ({ label }) => !department || !`${label}/`.startsWith(`${department.path}/`),
  );
  return (
    <FormDialog
      title={department?.path ?? t.add}
      submitLabel={department ? words.save : words.create}
      onClose={onClose}
      initial={{ name: department?.name ?? "", parentId: department?.parentId ?? below ?? null }}
      onSubmit={(input) =>
        department ? mutate(Update, { input: { id: department.id, ...input } }) : mutate(Create, { input })
      }
    >
      {(form) => (
        <>
          <TextInput label={words.name} required data-autofocus {...form.getInputProps("name")} />
          <Select
            label={t.parent}
            placeholder={t.top}
            data={parents}
            searchable
            clearable
            {...form.getInputProps("parentId")}
          />
        </>
      )}
    </FormDialog>
  );
}

function DepartmentActions({ department }: { department: Department }) {
  const { id, path } = department;
  return (
    <ActionMenu
      subject={path}
      actions={[
        { label: words.edit, dialog: (close) => <DepartmentDialog department={department} onClose={close} /> },
        { label: t.addBelow, dialog: (close) => <DepartmentDialog below={id} onClose={close} /> },
        deletion(path, t.deleteHint, () => mutate(Delete, { id })),
      ]}
    />
  );
}

function Branch({ department: { name, path } }: { department: Department }) {
  const depth = path.split("/").length - 1;
  return (
    <Group gap={6} wrap="nowrap" ps={Math.max(0, depth - 1) * INDENT_PIXELS} title={path}>
      {depth > 0 && <IconCornerDownRight size={14} color="var(--mantine-color-dimmed)" />}
      <Text size="sm" fw={depth === 0 ? 500 : 400}>
        {name}
      </Text>
    </Group>
  );
}

export default function DepartmentsPage() {
  const list = usePaged(Departments, {}, (data) => data.departments);
  const add = (
    <DialogButton leftSection={<IconPlus size={16} />} dialog={(close) => <DepartmentDialog onClose={close} />}>
      {t.add}
    </DialogButton>
  );
  return (
    <Page title={t.title} description={t.description} actions={add}>
      <PagedTable
        list={list}
        empty={<Empty icon={IconSitemap} title={t.none} hint={t.noneHint} />}
        columns={[
          { title: fields.department, cell: (department) => <Branch department={department} /> },
          { title: t.members, cell: ({ id }) => <TextLink to={`/users?department=${id}`}>{t.seeMembers}</TextLink> },
          { title: "", cell: (department) => <DepartmentActions department={department} /> },
        ]}
      />
    </Page>
  );
}
