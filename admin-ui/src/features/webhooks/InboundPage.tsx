// One incoming webhook: its address, its settings, and what has arrived.

import { Stack } from "@mantine/core";
import { useNavigate, useParams } from "react-router";
import { graphql, mutate, useData } from "@/api";
import { terms } from "@/features/processes/terms";
import { messages } from "@/language";
import { ActionMenu } from "@/ui/Actions";
import { deletion } from "@/ui/deletion";
import { Empty } from "@/ui/Empty";
import { Copyable, Facts, TwoLines, Verbatim } from "@/ui/Facts";
import { Missing } from "@/ui/Missing";
import { Page } from "@/ui/Page";
import { PagedTable } from "@/ui/PagedTable";
import { Section } from "@/ui/Section";
import { Tag } from "@/ui/StatusBadge";
import { TextLink } from "@/ui/TextLink";
import { formatDateTime } from "@/ui/Time";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";
import {
  type Inbound,
  InboundDialog,
  InboundFields,
  UpdateInbound,
  describeAction,
  inboundWords,
  schemes,
} from "./InboundDialog";
import { Enabled, hookWords, rotation, switching, useIssuedSecret } from "./signing";

const outcomes = messages({
  ACCEPTED: ["Accepted", "已接受"],
  DUPLICATE: ["Duplicate", "重复"],
  IGNORED: ["Ignored", "已忽略"],
  REFUSED: ["Refused", "已拒绝"],
});
const t = messages({ arrived: ["Arrived", "到达时间"], result: ["Result", "结果"] });

const TONES = { ACCEPTED: "good", DUPLICATE: "neutral", IGNORED: "neutral", REFUSED: "bad" } as const;

const Hook = graphql(
  `
    query InboundWebhook($id: ID!) {
      inboundWebhook(id: $id) {
        ...InboundFields
      }
    }
  `,
  [InboundFields],
);
const Arrivals = graphql(`
  query InboundDeliveries($id: ID!, $after: String) {
    inboundWebhook(id: $id) {
      id
      deliveries(first: 25, after: $after) {
        nodes {
          id
          at
          deliveryId
          outcome
          reason
          instanceId
          excerpt
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);
const Rotate = graphql(`
  mutation RotateInboundSecret($input: RotateInboundWebhookSecretInput!) {
    rotateInboundWebhookSecret(input: $input) {
      secret
    }
  }
`);
const Delete = graphql(`
  mutation DeleteInboundWebhook($id: ID!) {
    deleteInboundWebhook(id: $id)
  }
`);

const back = { to: "/webhooks", label: hookWords.title };

function Arrived({ id }: { id: string }) {
  return (
    <PagedTable
      list={usePaged(Arrivals, { id }, (data) => data.inboundWebhook?.deliveries)}
      empty={<Empty title={hookWords.noDeliveries} />}
      columns={[
        { title: t.arrived, cell: ({ at, deliveryId }) => <TwoLines first={formatDateTime(at)} second={deliveryId} /> },
        { title: words.status, cell: ({ outcome }) => <Tag tone={TONES[outcome]}>{outcomes[outcome]}</Tag> },
        {
          title: t.result,
          cell: ({ instanceId, reason, excerpt }) => (
            <Stack gap={4} maw={520}>
              {instanceId && <TextLink to={`/instances/${instanceId}`}>{terms.instance}</TextLink>}
              {reason}
              {excerpt && <Verbatim value={excerpt} />}
            </Stack>
          ),
        },
      ]}
    />
  );
}

function Shown({ hook }: { hook: Inbound }) {
  const { id, name, enabled } = hook;
  const navigate = useNavigate();
  const [showSecret, secretDialog] = useIssuedSecret();
  const rotate = async (overlapSeconds: number, secret: string | null) =>
    showSecret((await mutate(Rotate, { input: { id, overlapSeconds, secret } })).rotateInboundWebhookSecret);
  const actions = (
    <ActionMenu
      large
      subject={name}
      actions={[
        { label: words.edit, dialog: (close) => <InboundDialog hook={hook} onClose={close} /> },
        switching(enabled, (enabled) => mutate(UpdateInbound, { input: { id, enabled } })),
        rotation(rotate, { takesSecret: true }),
        deletion(name, hookWords.deleteHint, () =>
          mutate(Delete, { id }, { quiet: true }).then(() => navigate(back.to)),
        ),
      ]}
    />
  );
  return (
    <Page
      title={name}
      description={<Copyable text={hook.url} />}
      badge={<Enabled enabled={enabled} />}
      back={back}
      actions={actions}
    >
      <Section>
        <Stack>
          <Facts
            of={[
              [inboundWords.action, describeAction(hook)],
              [inboundWords.scheme, schemes[hook.scheme]],
              [inboundWords.signatureHeader, hook.signatureHeader],
              [inboundWords.idHeader, hook.idHeader],
              [hookWords.oldSecretUntil, hook.previousSecretExpiresAt && formatDateTime(hook.previousSecretExpiresAt)],
            ]}
          />
          {hook.mapping && <Facts columns={1} of={[[inboundWords.mapping, <Verbatim value={hook.mapping} />]]} />}
        </Stack>
      </Section>
      <Section title={hookWords.deliveries}>
        <Arrived id={id} />
      </Section>
      {secretDialog}
    </Page>
  );
}

export default function InboundPage() {
  const { id = "" } = useParams();
  const result = useData(Hook, { id });
  if (result.data?.inboundWebhook) return <Shown hook={result.data.inboundWebhook} />;
  return <Missing title={hookWords.title} back={back} result={result} text={hookWords.missing} />;
}
