import { Accordion } from "@mantine/core";
import { translate } from "@/language";
import { Verbatim } from "@/ui/Facts";

/** A plan in full, folded away. */
export function PlanText({ plan }: { plan: unknown }) {
  return (
    <Accordion variant="contained">
      <Accordion.Item value="plan" bg="var(--surface)" bd="1px solid var(--line)">
        <Accordion.Control fz="sm">{translate(["The plan in full", "完整计划"])}</Accordion.Control>
        <Accordion.Panel>
          <Verbatim value={plan} />
        </Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  );
}
