import { messages } from "@/language";
import { AddressTabs } from "@/ui/AddressTabs";
import { Page } from "@/ui/Page";
import { MailLog } from "./MailLog";
import { MailServer } from "./MailServer";
import { Templates } from "./Templates";

const t = messages({
  title: ["Mail", "邮件"],
  description: [
    "People get mail about their tasks and requests, with no modelling needed.",
    "无需建模，大家就会收到有关任务和申请的邮件。",
  ],
  server: ["Server", "服务器"],
  templates: ["Templates", "模板"],
  log: ["Log", "发送记录"],
});

export default function MailPage() {
  return (
    <Page title={t.title} description={t.description}>
      <AddressTabs
        tabs={[
          { value: "server", label: t.server, content: <MailServer /> },
          { value: "templates", label: t.templates, content: <Templates /> },
          { value: "log", label: t.log, content: <MailLog /> },
        ]}
      />
    </Page>
  );
}
