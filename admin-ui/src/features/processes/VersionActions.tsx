// Retires, reinstates or deletes one version.

import { type VariablesOf, graphql, mutate } from "@/api";
import { messages } from "@/language";
import { ActionMenu } from "@/ui/Actions";
import { deletion } from "@/ui/deletion";
import { attempt } from "@/ui/notify";
import { terms } from "./terms";

const t = messages({
  retire: ["Retire", "停用"],
  retireHint: [
    "No new instance can start on it. Those that are open go on.",
    "不能再用此版本发起新实例，未结束的实例会继续运行。",
  ],
  retireLatestHint: [
    "This is the latest version, so nobody can start the process until you reinstate it or deploy another.",
    "这是最新版本。在恢复启用或部署新版本之前，任何人都无法发起此流程。",
  ],
  reinstate: ["Reinstate", "恢复启用"],
  deleteHint: ["No instance is open on it. This cannot be undone.", "此版本上没有未结束的实例。删除后无法恢复。"],
});

const Retire = graphql(`
  mutation RetireVersion($input: VersionInput!) {
    retireVersion(input: $input) {
      version
    }
  }
`);
const Reinstate = graphql(`
  mutation ReinstateVersion($input: VersionInput!) {
    reinstateVersion(input: $input) {
      version
    }
  }
`);
const Delete = graphql(`
  mutation DeleteVersion($input: VersionInput!) {
    deleteVersion(input: $input) {
      version
    }
  }
`);

type Props = VariablesOf<typeof Retire> & { retired: boolean; isLatest: boolean; isInUse: boolean };

export function VersionActions({ input, retired, isLatest, isInUse }: Props) {
  const subject = terms.versionOf(input.version);
  return (
    <ActionMenu
      subject={subject}
      actions={[
        retired
          ? { label: t.reinstate, act: () => attempt(() => mutate(Reinstate, { input })) }
          : deletion(subject, isLatest ? t.retireLatestHint : t.retireHint, () => mutate(Retire, { input }), t.retire),
        !isLatest && !isInUse && deletion(subject, t.deleteHint, () => mutate(Delete, { input })),
      ]}
    />
  );
}
