import { IconAdjustments, IconShieldLock, IconSitemap, IconUsers } from "@tabler/icons-react";
import { admin, feature } from "@/shell/feature";

const [section, allowed] = ["organisation", admin] as const;

export default feature({
  pages: [
    { path: "/users", allowed, load: () => import("./UsersPage") },
    { path: "/users/import", allowed, load: () => import("./ImportPage") },
    { path: "/roles", allowed, load: () => import("./RolesPage") },
    { path: "/departments", allowed, load: () => import("./DepartmentsPage") },
    { path: "/organisation", allowed, load: () => import("./OrganisationPage") },
  ],
  links: [
    { section, allowed, order: 10, to: "/users", icon: IconUsers, label: ["Users", "用户"] },
    { section, allowed, order: 20, to: "/roles", icon: IconShieldLock, label: ["Roles", "角色"] },
    { section, allowed, order: 30, to: "/departments", icon: IconSitemap, label: ["Departments", "部门"] },
    {
      section,
      allowed,
      order: 40,
      to: "/organisation",
      icon: IconAdjustments,
      label: ["Name and calendar", "名称与日历"],
    },
  ],
});
