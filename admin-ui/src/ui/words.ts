// Words that many features use.

import { messages } from "@/language";

export const words = messages({
  save: ["Save", "保存"],
  cancel: ["Cancel", "取消"],
  close: ["Close", "关闭"],
  delete: ["Delete", "删除"],
  edit: ["Edit", "编辑"],
  create: ["Create", "创建"],
  search: ["Search", "搜索"],
  clear: ["Clear", "清除"],
  retry: ["Try again", "重试"],
  name: ["Name", "名称"],
  status: ["Status", "状态"],
  all: ["All", "全部"],
  none: ["None", "无"],
  yes: ["Yes", "是"],
  no: ["No", "否"],
  copy: ["Copy", "复制"],
  copied: ["Copied", "已复制"],
  done: ["Done", "完成"],
  actions: ["Actions", "操作"],
  loading: ["Loading", "加载中"],
  previous: ["Previous", "上一页"],
  next: ["Next", "下一页"],
  firstPage: ["First page", "第一页"],
  system: ["System", "系统"],
  erasedPerson: ["Erased person ", "已擦除人员 "],
  unavailable: ["Unavailable for now", "暂时不可用"],
  overLimit: ["A limit was reached", "已达到限额"],
  unreachable: [
    "Stepwell cannot be reached. Check your connection, and try again.",
    "无法连接到 Stepwell，请检查网络后重试。",
  ],
});
