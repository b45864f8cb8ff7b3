// What an instance is called in lists and headings.

import { type ResultOf, graphql } from "@/api";
import { nameOfProcess } from "@/features/processes/terms";
import { TwoLines } from "@/ui/Facts";

const SHORT_ID_CHARACTERS = 8;

export const InstanceHeading = graphql(`
  fragment InstanceHeading on Instance {
    id
    title
    number
    businessKey
    process {
      key
      name
      version
    }
  }
`);
export type InstanceHeading = ResultOf<typeof InstanceHeading>;

export const titleOf = ({ title, process }: InstanceHeading) => title ?? nameOfProcess(process);
export const referenceOf = ({ number, businessKey, id }: InstanceHeading) =>
  number ?? businessKey ?? `#${id.slice(-SHORT_ID_CHARACTERS)}`;

export function InstanceName({ instance }: { instance: InstanceHeading }) {
  const { title, process } = instance;
  const second = [referenceOf(instance), title && nameOfProcess(process), `v${process.version}`];
  return <TwoLines first={titleOf(instance)} second={second.filter(Boolean).join(" · ")} />;
}
