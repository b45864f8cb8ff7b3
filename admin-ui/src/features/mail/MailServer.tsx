// The tenant's SMTP server, and the language of its mail.

import { Alert, NativeSelect, NumberInput, PasswordInput, SimpleGrid, Stack, TextInput, Textarea } from "@mantine/core";
import { type ResultOf, graphql, mutate, useData } from "@/api";
import { messages } from "@/language";
import { useViewer } from "@/session/viewer";
import { DialogButton } from "@/ui/Actions";
import { choicesOf } from "@/ui/choices";
import { deletion } from "@/ui/deletion";
import { FormDialog } from "@/ui/FormDialog";
import { Loaded } from "@/ui/Loaded";
import { notify } from "@/ui/notify";
import { SettingsForm } from "@/ui/SettingsForm";
import { mailLanguages } from "./kinds";

const securities = messages({
  STARTTLS: ["STARTTLS", "STARTTLS"],
  TLS: ["TLS", "TLS"],
  NONE: ["None (not encrypted)", "无（不加密）"],
});

const t = messages({
  server: ["Your own SMTP server", "自有 SMTP 服务器"],
  platform: [
    "Mail leaves through the platform's server, unless you set your own.",
    "除非设置自有服务器，否则邮件将通过平台的服务器发送。",
  ],
  nowhere: ["No server is set, so mail is only written to the log.", "尚未设置服务器，邮件只会写入发送记录。"],
  host: ["Host", "主机"],
  port: ["Port", "端口"],
  usualPort: ["The usual one", "默认端口"],
  security: ["Encryption", "加密方式"],
  username: ["Username", "用户名"],
  password: ["Password", "密码"],
  kept: ["Unchanged", "保持不变"],
  from: ["Sender", "发件人"],
  certificate: ["Certificate of a private authority", "私有 CA 证书"],
  certificateHint: [
    "In PEM. Only for a server whose certificate is not publicly trusted.",
    "PEM 格式。仅当服务器证书不被公开信任时需要。",
  ],
  test: ["Send a test", "发送测试邮件"],
  to: ["To", "收件人"],
  sent: ["The server has accepted the test.", "服务器已接收测试邮件。"],
  remove: ["Remove", "移除"],
  removeHint: [
    "Mail then leaves through the platform's server if there is one, or else is only logged.",
    "之后邮件将通过平台的服务器发送；若平台没有服务器，则只写入记录。",
  ],
  language: ["Language", "语言"],
  languageHint: ["For people who have not chosen one", "用于未选择语言的用户"],
});

const Settings = graphql(`
  query MailSettings {
    mailSettings {
      language
      hasPlatformServer
      smtpServer {
        host
        port
        security
        username
        hasPassword
        from
        certificate
      }
    }
  }
`);
const SetServer = graphql(`
  mutation SetSmtpServer($input: SetSmtpServerInput!) {
    setSmtpServer(input: $input) {
      language
    }
  }
`);
const RemoveServer = graphql(`
  mutation RemoveSmtpServer {
    removeSmtpServer {
      language
    }
  }
`);
const SetLanguage = graphql(`
  mutation SetMailLanguage($input: SetMailLanguageInput!) {
    setMailLanguage(input: $input) {
      language
    }
  }
`);
const SendTest = graphql(`
  mutation SendTestMail($input: SendTestMailInput!) {
    sendTestMail(input: $input) {
      status
      error
    }
  }
`);

type Settings = ResultOf<typeof Settings>["mailSettings"];

function TestDialog({ onClose }: { onClose: () => void }) {
  async function send(input: { to: string }) {
    const { status, error } = (await mutate(SendTest, { input })).sendTestMail;
    if (status !== "SENT") throw new Error(error ?? t.nowhere);
    notify(t.sent);
  }
  return (
    <FormDialog
      title={t.test}
      submitLabel={t.test}
      initial={{ to: useViewer().email ?? "" }}
      onSubmit={send}
      onClose={onClose}
    >
      {(form) => <TextInput label={t.to} required inputMode="email" data-autofocus {...form.getInputProps("to")} />}
    </FormDialog>
  );
}

function ServerForm({ smtpServer: server, hasPlatformServer }: Settings) {
  const initial = {
    host: server?.host ?? "",
    port: server?.port ?? "",
    security: server?.security ?? "STARTTLS",
    username: server?.username ?? "",
    password: "",
    from: server?.from ?? "",
    certificate: server?.certificate ?? "",
  };
  const save = ({ port, username, password, certificate, ...rest }: typeof initial) =>
    mutate(SetServer, {
      input: {
        ...rest,
        port: Number(port) || null,
        username: username || null,
        password: password || undefined,
        certificate: certificate || null,
      },
    });
  const actions = (
    <>
      {server && (
        <DialogButton
          variant="default"
          me="auto"
          dialog={deletion(server.host, t.removeHint, () => mutate(RemoveServer, {}), t.remove).dialog}
        >
          {t.remove}
        </DialogButton>
      )}
      {(server || hasPlatformServer) && (
        <DialogButton variant="default" dialog={(close) => <TestDialog onClose={close} />}>
          {t.test}
        </DialogButton>
      )}
    </>
  );
  return (
    <SettingsForm title={t.server} initial={initial} onSubmit={save} actions={actions}>
      {({ getInputProps: field }) => (
        <>
          {!server && <Alert role="status">{hasPlatformServer ? t.platform : t.nowhere}</Alert>}
          <SimpleGrid cols={{ base: 1, sm: 3 }}>
            <TextInput label={t.host} required placeholder="smtp.example.com" {...field("host")} />
            <NumberInput
              label={t.port}
              placeholder={t.usualPort}
              min={1}
              max={65535}
              allowDecimal={false}
              hideControls
              {...field("port")}
            />
            <NativeSelect label={t.security} data={choicesOf(securities)} {...field("security")} />
            <TextInput label={t.from} required placeholder="Approvals <approvals@example.com>" {...field("from")} />
            <TextInput label={t.username} autoComplete="off" {...field("username")} />
            <PasswordInput
              label={t.password}
              placeholder={server?.hasPassword ? t.kept : undefined}
              autoComplete="new-password"
              {...field("password")}
            />
          </SimpleGrid>
          <Textarea
            label={t.certificate}
            description={t.certificateHint}
            autosize
            maxRows={6}
            spellCheck={false}
            {...field("certificate")}
          />
        </>
      )}
    </SettingsForm>
  );
}

export function MailServer() {
  return (
    <Loaded result={useData(Settings, {})}>
      {({ mailSettings: settings }) => (
        <Stack>
          <ServerForm key={String(!settings.smtpServer)} {...settings} />
          <SettingsForm
            title={t.language}
            initial={{ language: settings.language }}
            onSubmit={(input) => mutate(SetLanguage, { input })}
          >
            {(form) => (
              <NativeSelect
                label={t.languageHint}
                maw={320}
                data={choicesOf(mailLanguages)}
                {...form.getInputProps("language")}
              />
            )}
          </SettingsForm>
        </Stack>
      )}
    </Loaded>
  );
}
