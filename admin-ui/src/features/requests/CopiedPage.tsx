import { IconEye } from "@tabler/icons-react";
import { Empty } from "@/ui/Empty";
import { Page } from "@/ui/Page";
import { t } from "./messages";
import { RequestList } from "./RequestList";

export default function CopiedPage() {
  return (
    <Page title={t.copied} description={t.copiedHint}>
      <RequestList whose="copied" empty={<Empty icon={IconEye} title={t.noCopies} hint={t.noCopiesHint} />} />
    </Page>
  );
}
