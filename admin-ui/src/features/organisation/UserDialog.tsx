// Creates a user, or changes one.

import { PasswordInput, Select, SimpleGrid, TagsInput, TextInput } from "@mantine/core";
import { graphql, mutate } from "@/api";
import { messages } from "@/language";
import { useDepartmentChoices, useRoleChoices } from "@/ui/choices";
import { FormDialog } from "@/ui/FormDialog";
import { nameOf } from "@/ui/Person";
import { UserPicker } from "@/ui/UserPicker";
import { words } from "@/ui/words";
import { type ManagedUser, UpdateUser, fields } from "./user";

const t = messages({
  add: ["New user", "新建用户"],
  password: ["Password", "密码"],
  passwordHint: [
    "At least 8 characters. Leave it empty to invite them later.",
    "至少 8 个字符。也可以留空，稍后发送邀请。",
  ],
  rolesHint: ["Pick a role, or type a new one and press Enter.", "选择角色，或输入新角色后按回车。"],
});

const CreateUser = graphql(`
  mutation CreateUser($input: CreateUserInput!) {
    createUser(input: $input) {
      id
    }
  }
`);

export function UserDialog({ user, onClose }: { user?: ManagedUser; onClose: () => void }) {
  const [roles, departments] = [useRoleChoices(), useDepartmentChoices()];
  const initial = {
    username: user?.username ?? "",
    password: "",
    name: user?.name ?? "",
    email: user?.email ?? "",
    roles: user?.roles ?? [],
    manager: user?.manager?.username ?? null,
    departmentId: user?.department?.id ?? null,
  };
  function save({ username, password, ...values }: typeof initial) {
    const profile = { ...values, name: values.name || null, email: values.email || null };
    if (user) return mutate(UpdateUser, { input: { id: user.id, ...profile } });
    return mutate(CreateUser, { input: { username, password: password || null, ...profile } });
  }
  return (
    <FormDialog
      title={user ? nameOf(user) : t.add}
      submitLabel={user ? words.save : words.create}
      size="lg"
      initial={initial}
      onSubmit={save}
      onClose={onClose}
    >
      {(form) => (
        <>
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <TextInput
              label={fields.username}
              required
              disabled={!!user}
              autoComplete="off"
              data-autofocus
              {...form.getInputProps("username")}
            />
            <TextInput label={fields.name} {...form.getInputProps("name")} />
          </SimpleGrid>
          <TextInput label={fields.email} inputMode="email" {...form.getInputProps("email")} />
          {!user && (
            <PasswordInput
              label={t.password}
              description={t.passwordHint}
              autoComplete="new-password"
              {...form.getInputProps("password")}
            />
          )}
          <TagsInput label={fields.roles} description={t.rolesHint} data={roles} {...form.getInputProps("roles")} />
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <Select
              label={fields.department}
              data={departments}
              searchable
              clearable
              {...form.getInputProps("departmentId")}
            />
            <UserPicker
              label={fields.manager}
              by="username"
              value={form.values.manager}
              onChange={(manager) => form.setFieldValue("manager", manager)}
              error={form.errors.manager}
            />
          </SimpleGrid>
        </>
      )}
    </FormDialog>
  );
}
