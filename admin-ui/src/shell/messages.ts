import { messages } from "@/language";

export const t = messages({
  navigation: ["Main navigation", "主导航"],
  shortcuts: ["Shortcuts", "快捷入口"],
  menu: ["Menu", "菜单"],
  skip: ["Skip to the content", "跳到正文"],
  account: ["Account", "账号"],
  platform: ["Platform", "平台"],
  settings: ["Settings", "设置"],
  light: ["Light theme", "浅色主题"],
  dark: ["Dark theme", "深色主题"],
  signOut: ["Sign out", "退出登录"],
  shutOut: ["Stepwell cannot be used just now", "目前无法使用 Stepwell"],
  stale: [
    "Stepwell is not answering, so this page may be out of date. It will catch up by itself.",
    "Stepwell 暂时没有响应，页面内容可能已过时，恢复后会自动更新。",
  ],
  forbidden: ["No access", "无权访问"],
  forbiddenHint: [
    "Your roles do not include this page. An administrator can change that.",
    "你的角色无权使用此页面，如有需要请联系管理员。",
  ],
  notFound: ["Page not found", "页面不存在"],
  notFoundHint: [
    "There is nothing at this address. Check that the link is complete.",
    "此地址没有内容，请检查链接是否完整。",
  ],
  crashed: ["This page could not be shown", "页面无法显示"],
  crashedHint: [
    "The connection may have dropped, or Stepwell may have been updated.",
    "可能是网络中断，或 Stepwell 刚刚更新。",
  ],
  reload: ["Reload", "重新加载"],
});
