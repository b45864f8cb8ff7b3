// What webhooks in both directions have alike: a switch, and a signing secret that can be replaced.

import { NativeSelect, PasswordInput, Text } from "@mantine/core";
import { useState } from "react";
import { messages } from "@/language";
import type { Action } from "@/ui/Actions";
import { choicesOf } from "@/ui/choices";
import { Copyable } from "@/ui/Facts";
import { FormDialog } from "@/ui/FormDialog";
import { attempt } from "@/ui/notify";
import { SecretOnce } from "@/ui/SecretOnce";
import { Tag } from "@/ui/StatusBadge";

export const hookWords = messages({
  title: ["Webhooks", "Webhook"],
  url: ["URL", "URL"],
  enabled: ["On", "已启用"],
  disabled: ["Off", "已停用"],
  enable: ["Turn on", "启用"],
  disable: ["Turn off", "停用"],
  deliveries: ["Deliveries", "投递记录"],
  noDeliveries: ["No deliveries", "没有投递记录"],
  secret: ["Signing secret", "签名密钥"],
  ownSecret: ["Only if the sender issues it. Otherwise one is made.", "仅当密钥由发送方提供时填写，否则会自动生成。"],
  rotate: ["Replace the secret", "更换密钥"],
  overlap: ["The old secret stays valid for", "旧密钥继续有效"],
  oldSecretUntil: ["Old secret valid until", "旧密钥有效期至"],
  missing: ["There is no such webhook", "此 Webhook 不存在"],
  deleteHint: ["Its secret and its log of deliveries go with it.", "其密钥和投递记录将一并删除。"],
});

const overlaps = messages({
  0: ["No time", "立即失效"],
  3600: ["An hour", "1 小时"],
  86400: ["A day", "1 天"],
  604800: ["A week", "1 周"],
});

export function Enabled({ enabled }: { enabled: boolean }) {
  return <Tag tone={enabled ? "good" : "warning"}>{enabled ? hookWords.enabled : hookWords.disabled}</Tag>;
}

export const switching = (enabled: boolean, set: (enabled: boolean) => Promise<unknown>): Action => ({
  label: enabled ? hookWords.disable : hookWords.enable,
  act: () => attempt(() => set(!enabled)),
});

export function rotation(
  rotate: (overlapSeconds: number, secret: string | null) => Promise<unknown>,
  { takesSecret = false } = {},
): Action {
  const dialog = (close: () => void) => (
    <FormDialog
      title={hookWords.rotate}
      submitLabel={hookWords.rotate}
      initial={{ overlapSeconds: "86400", secret: "" }}
      onClose={close}
      onSubmit={({ overlapSeconds, secret }) => rotate(Number(overlapSeconds), secret || null)}
    >
      {(form) => (
        <>
          <NativeSelect
            label={hookWords.overlap}
            data={choicesOf(overlaps)}
            {...form.getInputProps("overlapSeconds")}
          />
          {takesSecret && (
            <PasswordInput
              label={hookWords.secret}
              description={hookWords.ownSecret}
              autoComplete="new-password"
              {...form.getInputProps("secret")}
            />
          )}
        </>
      )}
    </FormDialog>
  );
  return { label: hookWords.rotate, dialog };
}

export type Issued = { secret: string; url?: string };

/** Gives a function that shows a new secret, and the dialog in which it does. */
export function useIssuedSecret() {
  const [issued, setIssued] = useState<Issued>();
  const dialog = issued && (
    <SecretOnce title={hookWords.secret} secret={issued.secret} onClose={() => setIssued(undefined)}>
      {issued.url && (
        <div>
          <Text size="xs" c="dimmed">
            {hookWords.url}
          </Text>
          <Copyable text={issued.url} />
        </div>
      )}
    </SecretOnce>
  );
  return [setIssued, dialog] as const;
}
