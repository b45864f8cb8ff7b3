import { Button } from "@mantine/core";
import { Link } from "react-router";
import { address } from "@/features/processes/addresses";
import { ProcessFilter } from "@/features/processes/ProcessFilter";
import { terms } from "@/features/processes/terms";
import { messages } from "@/language";
import { FilterBar } from "@/ui/FilterBar";
import { Page } from "@/ui/Page";
import { useFilters } from "@/ui/useFilters";
import { IncidentTable } from "./IncidentTable";

const t = messages({
  description: [
    "Faults of a model or its data. Each holds up one path until someone deals with it.",
    "模型或数据引起的故障。处理之前，相应的路径会一直停留。",
  ],
  retryAll: ["Retry all", "全部重试"],
});

export default function IncidentsPage() {
  const [{ process }, setFilters] = useFilters("process");
  const retryAll = process && (
    <Button
      variant="default"
      component={Link}
      to={address("/repair", { process, incident: "yes", action: "RETRY_INCIDENT" })}
    >
      {t.retryAll}
    </Button>
  );
  return (
    <Page title={terms.incidents} description={t.description} actions={retryAll}>
      <FilterBar>
        <ProcessFilter value={process} onChange={(process) => setFilters({ process })} />
      </FilterBar>
      <IncidentTable filter={{ process: process || null }} />
    </Page>
  );
}
