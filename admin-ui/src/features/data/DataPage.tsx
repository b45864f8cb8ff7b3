// What the tenant stores, for how long, and how it is erased or taken elsewhere.

import { Text } from "@mantine/core";
import { graphql, useData } from "@/api";
import { ExportDialog, exportWords } from "@/features/tenants/ExportDialog";
import { Shares } from "@/features/tenants/shares";
import { USAGE_REFRESH_MS, Usage } from "@/features/tenants/Usage";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { DialogButton } from "@/ui/Actions";
import { AddressTabs } from "@/ui/AddressTabs";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Section } from "@/ui/Section";
import { Erasures } from "./Erasures";
import { Retention } from "./Retention";

const t = messages({
  title: ["Usage and data", "用量与数据"],
  description: [
    "What your organisation stores here, how long it stays, and how to erase it or take it with you.",
    "组织在此存储了什么、保留多久，以及如何擦除或导出。",
  ],
  usage: ["Usage", "用量"],
  usageHint: ["The server's operator sets the limits, and can raise them.", "限额由服务器的运营方设置，可联系其调高。"],
  retention: ["Retention", "保留期限"],
  erasures: ["Erasures", "擦除记录"],
  export: ["Export everything", "导出全部数据"],
  exportHint: [
    "One archive with your people, processes, tables, files and instances, running ones included. Another server can import it.",
    "一个归档，包含成员、流程、数据表、附件和所有实例（含运行中的），可导入其他服务器。",
  ],
  leftOut: [
    "It has no secrets, and no password but your own, and everything goes on running here. To move with all of those, or to have your organisation deleted, ask the server's operator.",
    "归档不含机密，除你本人外也不含任何密码，导出后此处一切照常运行。如需完整迁移或删除整个组织，请联系服务器的运营方。",
  ],
});

const OwnShares = graphql(
  `
    query OwnShares {
      tenant {
        shares {
          ...Shares
        }
      }
    }
  `,
  [Shares],
);

function OwnUsage() {
  const result = useData(OwnShares, {}, { everyMs: USAGE_REFRESH_MS });
  return (
    <Section title={t.usage} description={t.usageHint}>
      <Loaded result={result}>{({ tenant }) => <Usage shares={tenant.shares} />}</Loaded>
    </Section>
  );
}

function Export() {
  const { tenant } = useViewer();
  return (
    <Section title={t.export} description={t.exportHint}>
      <Text size="sm" mb="md">
        {t.leftOut}
      </Text>
      <DialogButton dialog={(close) => <ExportDialog tenant={tenant} onClose={close} />}>
        {exportWords.export}
      </DialogButton>
    </Section>
  );
}

export default function DataPage() {
  return (
    <Page title={t.title} description={t.description}>
      <AddressTabs
        tabs={[
          { value: "usage", label: t.usage, content: <OwnUsage /> },
          { value: "retention", label: t.retention, content: <Retention /> },
          { value: "erasures", label: t.erasures, content: <Erasures /> },
          { value: "export", label: exportWords.export, content: <Export /> },
        ]}
      />
    </Page>
  );
}
