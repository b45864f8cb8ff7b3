import { messages } from "@/language";
import { Page } from "@/ui/Page";
import { Connections } from "./Connections";
import { Secrets } from "./Secrets";

const t = messages({
  title: ["Connections and secrets", "连接与机密"],
  description: [
    "What HTTP steps use to reach other systems. Passwords and values are encrypted, and can never be read back.",
    "HTTP 步骤访问其他系统时使用。密码和机密值均加密保存，且无法再次读取。",
  ],
});

export default function ConnectionsPage() {
  return (
    <Page title={t.title} description={t.description}>
      <Connections />
      <Secrets />
    </Page>
  );
}
