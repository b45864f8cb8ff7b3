import { Button } from "@mantine/core";
import { IconPlus, IconSend } from "@tabler/icons-react";
import { Link } from "react-router";
import { Empty } from "@/ui/Empty";
import { Page } from "@/ui/Page";
import { t } from "./messages";
import { RequestList } from "./RequestList";

export default function MyRequestsPage() {
  const start = (
    <Button component={Link} to="/start" leftSection={<IconPlus size={16} />} visibleFrom="md">
      {t.newRequest}
    </Button>
  );
  return (
    <Page title={t.mine} description={t.mineHint} actions={start}>
      <RequestList whose="mine" empty={<Empty icon={IconSend} title={t.noneOfMine} hint={t.noneOfMineHint} />} />
    </Page>
  );
}
