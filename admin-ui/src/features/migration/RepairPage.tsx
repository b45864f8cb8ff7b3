// Repairs the instance that the address names, or all that its search finds.

import { useNavigate } from "react-router";
import { graphql, mutate, useData } from "@/api";
import { useSteps } from "@/diagram/steps";
import { referenceOf, titleOf } from "@/features/instances/heading";
import { type Instance, InstanceQuery } from "@/features/instances/instance";
import { useInstanceSearch } from "@/features/instances/search";
import { SearchFilters } from "@/features/instances/SearchFilters";
import { Tokens } from "@/features/instances/Tokens";
import { useCalls } from "@/features/instances/useCalls";
import { instancesAddress } from "@/features/processes/addresses";
import { terms } from "@/features/processes/terms";
import { useVersion } from "@/features/processes/useVersion";
import { messages } from "@/language";
import { Empty } from "@/ui/Empty";
import { Missing } from "@/ui/Missing";
import { notify } from "@/ui/notify";
import { Page } from "@/ui/Page";
import { Section } from "@/ui/Section";
import { useFilters } from "@/ui/useFilters";
import { RepairForm, type RepairInput } from "./RepairForm";

const t = messages({
  one: ["Repair an instance", "修复实例"],
  many: ["Repair instances", "批量修复实例"],
  description: [
    "Nothing changes until you have seen the preview, which checks that each instance can still finish.",
    "确认预览之前不会有任何更改。预览会检查每个实例是否仍能正常结束。",
  ],
  which: ["Which instances", "修复哪些实例"],
  whichHint: ["Those that have not ended, unless you choose a status.", "默认为未结束的实例，也可以指定状态。"],
  chooseProcess: ["Choose a process first", "请先选择流程"],
  missing: ["There is no such instance", "此实例不存在"],
  repaired: ["The instance is repaired.", "实例已修复。"],
});

const RepairOne = graphql(`
  mutation RepairInstance($input: RepairInstanceInput!) {
    repairInstance(input: $input) {
      id
    }
  }
`);
const RepairMany = graphql(`
  mutation StartRepair($input: RepairInput!) {
    startRepair(input: $input) {
      id
    }
  }
`);

function OneInstance({ instance }: { instance: Instance }) {
  const { id, rootId, process } = instance;
  const navigate = useNavigate();
  const steps = useSteps(process.diagram, process.key);
  const calls = useCalls(id, instance.calledInstances.nodes.length);
  // A repair is sent to a root, and told which of its called instances is meant.
  const only = id === rootId ? null : id;
  async function apply({ actions, reason, force }: RepairInput) {
    await mutate(RepairOne, { input: { id: rootId, only, actions, reason, force } }, { quiet: true });
    notify(t.repaired);
    await navigate(`/instances/${id}`);
  }
  return (
    <Page
      title={t.one}
      description={t.description}
      back={{ to: `/instances/${id}`, label: `${titleOf(instance)} · ${referenceOf(instance)}` }}
    >
      <Section pt={0}>
        <Tokens instance={instance} steps={steps} calls={calls} />
      </Section>
      <RepairForm
        choice={{ instanceIds: [rootId], only }}
        steps={steps}
        variables={instance.variables}
        onApply={apply}
      />
    </Page>
  );
}

function ManyInstances() {
  const navigate = useNavigate();
  const { filter, filters } = useInstanceSearch();
  const { steps } = useVersion(filter.process, filter.version);
  async function apply(input: RepairInput) {
    const { startRepair } = await mutate(RepairMany, { input }, { quiet: true });
    await navigate(`/batches/${startRepair.id}`);
  }
  return (
    <Page title={t.many} description={t.description} back={{ to: instancesAddress(filters), label: terms.instances }}>
      <Section title={t.which} description={t.whichHint}>
        <SearchFilters />
      </Section>
      {filter.process ? (
        <RepairForm choice={{ filter }} steps={steps} onApply={apply} />
      ) : (
        <Empty title={t.chooseProcess} />
      )}
    </Page>
  );
}

export default function RepairPage() {
  const [{ instance: id }] = useFilters("instance");
  const result = useData(InstanceQuery, { id }, { pause: !id });
  if (!id) return <ManyInstances />;
  if (result.data?.instance) return <OneInstance key={result.data.instance.id} instance={result.data.instance} />;
  return <Missing title={t.one} result={result} text={t.missing} />;
}
