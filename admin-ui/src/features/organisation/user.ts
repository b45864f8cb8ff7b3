// A user as administrators see them, and the names of their fields.

import { type ResultOf, graphql } from "@/api";
import { messages } from "@/language";

export const ManagedUser = graphql(`
  fragment ManagedUser on User {
    id
    username
    name
    email
    roles
    enabled
    isErased
    manager {
      id
      username
      name
    }
    department {
      id
      path
    }
  }
`);
export type ManagedUser = ResultOf<typeof ManagedUser>;

export const UpdateUser = graphql(`
  mutation UpdateUser($input: UpdateUserInput!) {
    updateUser(input: $input) {
      id
    }
  }
`);

export const fields = messages({
  user: ["User", "用户"],
  username: ["Username", "用户名"],
  name: ["Full name", "姓名"],
  email: ["Email", "邮箱"],
  roles: ["Roles", "角色"],
  manager: ["Manager", "直属上级"],
  department: ["Department", "部门"],
  enabled: ["Enabled", "已启用"],
  erased: ["Erased", "已擦除"],
  disabled: ["Disabled", "已停用"],
});
