// Words that the cockpit's pages share.

import { locale, messages } from "@/language";

export const terms = messages({
  process: ["Process", "流程"],
  processes: ["Processes", "流程"],
  decisions: ["Decisions", "决策"],
  version: ["Version", "版本"],
  versionOf: [(version: number) => `Version ${version}`, (version: number) => `版本 ${version}`],
  instance: ["Instance", "实例"],
  instances: ["Instances", "实例"],
  incidents: ["Incidents", "故障"],
  step: ["Step", "步骤"],
  open: ["Open", "未结束"],
  started: ["Started", "发起时间"],
  reason: ["Reason", "原因"],
  migrate: ["Migrate", "迁移"],
  diagramOf: [(name: string) => `Diagram of ${name}`, (name: string) => `${name}的流程图`],
});

export const formatCount = (count: number) => count.toLocaleString(locale);
export const nameOfProcess = ({ key, name }: { key: string; name: string | null }) => name ?? key;
