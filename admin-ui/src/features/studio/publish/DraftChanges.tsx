// What the draft changes in the last version, in the names that the designer sees.

import { ask, graphql, type ResultOf } from "@/api";
import { Changes } from "@/features/migration/Changes";
import { deployable } from "../draft/files";
import { conditionFields } from "../draft/variables";
import { useWorkbench, type Workbench } from "../draft/workbench";
import { formName } from "../forms/naming";
import { conditionInWords, longTitleOf } from "../wording";

const Compare = graphql(`
  query CompareModel($key: String!, $resources: [ResourceInput!]!) {
    compareModel(input: { key: $key, resources: $resources }) {
      differences {
        kind
        subject
        id
        name
        property
        before
        after
      }
    }
  }
`);

type Difference = ResultOf<typeof Compare>["compareModel"]["differences"][number];

export async function differencesOf(bench: Workbench) {
  return (await ask(Compare, { key: bench.key, resources: deployable(await bench.files) })).compareModel.differences;
}

export function DraftChanges({ differences }: { differences: Difference[] }) {
  const bench = useWorkbench();

  function nameOf(id: string): string {
    const element = bench.find(id);
    return element ? longTitleOf(element) : id;
  }

  function inWords(difference: Difference): Difference {
    const { id, name, subject, property } = difference;
    const form = subject === "FORM" && bench.form(id);
    const shown = (value: unknown) =>
      !property
        ? null
        : property === "condition" && typeof value === "string"
          ? conditionInWords(value, conditionFields(bench))
          : value;
    return {
      ...difference,
      name: form ? formName(bench, form) : (name ?? nameOf(id)),
      before: shown(difference.before),
      after: shown(difference.after),
    };
  }

  return <Changes differences={differences.map(inWords)} nameOf={nameOf} />;
}
