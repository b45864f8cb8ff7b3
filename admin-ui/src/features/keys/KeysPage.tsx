import { Stack, Text } from "@mantine/core";
import { IconKey, IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { type ResultOf, graphql, mutate } from "@/api";
import { messages } from "@/language";
import { ActionMenu, DialogButton } from "@/ui/Actions";
import { deletion } from "@/ui/deletion";
import { Empty } from "@/ui/Empty";
import { Tags, TwoLines } from "@/ui/Facts";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { nameOf } from "@/ui/Person";
import { SecretOnce } from "@/ui/SecretOnce";
import { Tag } from "@/ui/StatusBadge";
import { Time, formatDate } from "@/ui/Time";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import { KeyDialog } from "./KeyDialog";
import { scopeNames } from "./scopes";

const t = messages({
  title: ["API keys", "API 密钥"],
  description: [
    "Programs sign in with these. Give each its own, with only what it needs.",
    "程序使用密钥访问 API。请为每个程序单独创建，只授予必要的权限。",
  ],
  add: ["New key", "新建密钥"],
  created: ["Your new API key", "新的 API 密钥"],
  usage: ["Send it in the header “Authorization: Bearer KEY”.", "请在请求头中发送“Authorization: Bearer 密钥”。"],
  scopes: ["May", "权限"],
  only: ["Only", "仅限"],
  lastUsed: ["Last used", "最近使用"],
  expires: ["Expires", "到期时间"],
  never: ["Never", "从未"],
  active: ["Active", "有效"],
  expired: ["Expired", "已过期"],
  revoked: ["Revoked", "已吊销"],
  revoke: ["Revoke", "吊销"],
  revokeHint: [
    "Every program that uses it is refused from now on. This cannot be undone.",
    "使用此密钥的所有程序将立即被拒绝，且无法恢复。",
  ],
  none: ["No API keys yet", "还没有 API 密钥"],
  noneHint: [
    "Create one for a worker, a deployment pipeline or another system.",
    "可以为工作程序、部署流水线或其他系统创建密钥。",
  ],
});

const Keys = graphql(`
  query ApiKeys($after: String) {
    apiKeys(first: 25, after: $after) {
      nodes {
        id
        name
        scopes
        processes
        topics
        roles
        createdAt
        createdBy {
          id
          username
          name
        }
        expiresAt
        revokedAt
        lastUsedAt
        active
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
const Revoke = graphql(`
  mutation RevokeApiKey($id: ID!) {
    revokeApiKey(id: $id) {
      id
    }
  }
`);

function Scopes({
  scopes,
  processes,
  topics,
  roles,
}: Pick<ResultOf<typeof Keys>["apiKeys"]["nodes"][number], "scopes" | "processes" | "topics" | "roles">) {
  const limits = [processes, topics, roles].flatMap((limit) => limit ?? []);
  return (
    <Stack gap={2}>
      <Tags of={scopes.map((scope) => scopeNames[scope])} />
      {limits.length > 0 && (
        <Text size="xs" c="dimmed">
          {t.only}: {limits.join(", ")}
        </Text>
      )}
    </Stack>
  );
}

export default function KeysPage() {
  const list = usePaged(Keys, {}, (data) => data.apiKeys);
  const [secret, setSecret] = useState<string>();
  const add = (
    <DialogButton
      leftSection={<IconPlus size={16} />}
      dialog={(close) => <KeyDialog onCreated={setSecret} onClose={close} />}
    >
      {t.add}
    </DialogButton>
  );
  return (
    <Page title={t.title} description={t.description} actions={add}>
      <PagedTable
        list={list}
        empty={<Empty icon={IconKey} title={t.none} hint={t.noneHint} />}
        columns={[
          {
            title: words.name,
            cell: ({ name, createdAt, createdBy }) => (
              <TwoLines
                first={name}
                second={[formatDate(createdAt), createdBy && nameOf(createdBy)].filter(Boolean).join(" · ")}
              />
            ),
          },
          { title: t.scopes, desktopOnly: true, cell: (key) => <Scopes {...key} /> },
          {
            title: t.lastUsed,
            desktopOnly: true,
            cell: ({ lastUsedAt }) => (lastUsedAt ? <Time at={lastUsedAt} /> : t.never),
          },
          { title: t.expires, desktopOnly: true, cell: ({ expiresAt }) => <Time at={expiresAt} /> },
          {
            title: words.status,
            cell: ({ active, revokedAt }) => (
              <Tag tone={active ? "good" : "neutral"}>{active ? t.active : revokedAt ? t.revoked : t.expired}</Tag>
            ),
          },
          {
            title: "",
            cell: ({ id, name, active }) => (
              <ActionMenu
                subject={name}
                actions={[active && deletion(name, t.revokeHint, () => mutate(Revoke, { id }), t.revoke)]}
              />
            ),
          },
        ]}
      />
      {secret && (
        <SecretOnce title={t.created} secret={secret} onClose={() => setSecret(undefined)}>
          <Text size="sm" c="dimmed">
            {t.usage}
          </Text>
        </SecretOnce>
      )}
    </Page>
  );
}
