import { Checkbox, NativeSelect, SimpleGrid, TagsInput, TextInput } from "@mantine/core";
import { graphql, mutate } from "@/api";
import { messages } from "@/language";
import { useProcessChoices, useRoleChoices } from "@/ui/choices";
import { FormDialog } from "@/ui/FormDialog";
import { words } from "@/ui/words";
import { SCOPES, type Scope, scopeHints, scopeNames } from "./scopes";

const t = messages({
  title: ["New API key", "新建 API 密钥"],
  nameExample: ["The program that will use it", "使用此密钥的程序"],
  scopes: ["It may", "允许的操作"],
  processes: ["Only in these processes", "仅限这些流程"],
  topics: ["Only jobs with these topics", "仅限这些主题的作业"],
  roles: ["Only for holders of these roles", "仅限担任这些角色的用户"],
  noLimit: ["Leave it empty for no limit.", "留空表示不限制。"],
  expires: ["Expires", "有效期"],
  days: [(days: number) => `In ${days} days`, (days: number) => `${days} 天`],
  never: ["Never", "永不过期"],
});

const DAY_MS = 86_400_000;
const LIVES = [
  ...[30, 90, 365].map((days) => ({ value: String(days), label: t.days(days) })),
  { value: "", label: t.never },
];

const Create = graphql(`
  mutation CreateApiKey($input: CreateApiKeyInput!) {
    createApiKey(input: $input) {
      secret
    }
  }
`);

const initial = {
  name: "",
  scopes: [] as Scope[],
  processes: [] as string[],
  topics: [] as string[],
  roles: [] as string[],
  days: "365",
};

/** Which of the limits mean anything with these scopes. */
const limitsOf = (scopes: Scope[]) => ({
  processes: scopes.some((scope) => scope !== "ACT_FOR_USERS" && scope !== "ADMINISTER"),
  topics: scopes.includes("WORK"),
  roles: scopes.includes("ACT_FOR_USERS"),
});

export function KeyDialog({ onCreated, onClose }: { onCreated: (secret: string) => void; onClose: () => void }) {
  const options = { processes: useProcessChoices().map(({ value }) => value), topics: [], roles: useRoleChoices() };
  async function create({ name, scopes, days, ...limits }: typeof initial) {
    const limit = (kind: keyof typeof limits) =>
      limitsOf(scopes)[kind] && limits[kind].length > 0 ? limits[kind] : null;
    const expiresAt = days ? new Date(Date.now() + Number(days) * DAY_MS).toISOString() : null;
    const input = {
      name,
      scopes,
      expiresAt,
      processes: limit("processes"),
      topics: limit("topics"),
      roles: limit("roles"),
    };
    onCreated((await mutate(Create, { input })).createApiKey.secret);
  }
  return (
    <FormDialog
      title={t.title}
      submitLabel={words.create}
      size="lg"
      initial={initial}
      onSubmit={create}
      onClose={onClose}
    >
      {(form) => (
        <>
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <TextInput
              label={words.name}
              placeholder={t.nameExample}
              required
              data-autofocus
              {...form.getInputProps("name")}
            />
            <NativeSelect label={t.expires} data={LIVES} {...form.getInputProps("days")} />
          </SimpleGrid>
          <Checkbox.Group label={t.scopes} {...form.getInputProps("scopes")}>
            <SimpleGrid cols={{ base: 1, sm: 2 }} verticalSpacing="xs" my="xs">
              {SCOPES.map((scope) => (
                <Checkbox key={scope} value={scope} label={scopeNames[scope]} description={scopeHints[scope]} />
              ))}
            </SimpleGrid>
          </Checkbox.Group>
          {(["processes", "topics", "roles"] as const)
            .filter((kind) => limitsOf(form.values.scopes)[kind])
            .map((kind) => (
              <TagsInput
                key={kind}
                label={t[kind]}
                description={t.noLimit}
                data={options[kind]}
                {...form.getInputProps(kind)}
              />
            ))}
        </>
      )}
    </FormDialog>
  );
}
