import { NativeSelect, SimpleGrid, Switch } from "@mantine/core";
import { useState } from "react";
import { graphql, mutate, useData, type ResultOf } from "@/api";
import { LANGUAGE_NAMES } from "@/language";
import { useViewer } from "@/session/viewer";
import { Loaded } from "@/ui/Loaded";
import { attempt } from "@/ui/notify";
import { Section } from "@/ui/Section";
import { t } from "./messages";

const KINDS = ["NEW_TASK", "REMINDER", "NUDGE", "ESCALATION", "RETURN", "COPY", "RESULT", "INCIDENT"] as const;
const LANGUAGES = { EN: LANGUAGE_NAMES.en, ZH: LANGUAGE_NAMES.zh };

const PreferencesQuery = graphql(`
  query Preferences {
    preferences {
      language
      defaultLanguage
      mutedMail
    }
  }
`);
const Update = graphql(`
  mutation UpdatePreferences($input: UpdatePreferencesInput!) {
    updatePreferences(input: $input) {
      language
    }
  }
`);

type Preferences = ResultOf<typeof PreferencesQuery>["preferences"];

export function MailPreferences() {
  const { email } = useViewer();
  const result = useData(PreferencesQuery, {});
  return (
    <Section title={t.mail} description={email ? t.mailTo(email) : t.noAddress}>
      <Loaded result={result}>{({ preferences }) => <Choices stored={preferences} />}</Loaded>
    </Section>
  );
}

/** Each change shows and is saved at once, and is undone if the server refuses it. */
function Choices({ stored }: { stored: Preferences }) {
  const { isAdmin } = useViewer();
  const [shown, setShown] = useState(stored);
  const { language, mutedMail } = shown;

  async function change(input: Partial<Pick<Preferences, "language" | "mutedMail">>) {
    setShown({ ...shown, ...input });
    if (!(await attempt(() => mutate(Update, { input }, { quiet: true })))) setShown(shown);
  }

  return (
    <>
      <SimpleGrid cols={{ base: 1, sm: 2 }} verticalSpacing="sm">
        {KINDS.filter((kind) => isAdmin || kind !== "INCIDENT").map((kind) => (
          <Switch
            key={kind}
            label={t[kind]}
            checked={!mutedMail.includes(kind)}
            onChange={({ target }) =>
              change({ mutedMail: target.checked ? mutedMail.filter((other) => other !== kind) : [...mutedMail, kind] })
            }
          />
        ))}
      </SimpleGrid>
      <NativeSelect
        label={t.mailLanguage}
        mt="md"
        maw={300}
        data={[
          { value: "", label: t.tenantDefault(LANGUAGES[stored.defaultLanguage]) },
          ...Object.entries(LANGUAGES).map(([value, label]) => ({ value, label })),
        ]}
        value={language ?? ""}
        onChange={({ target }) => change({ language: (target.value || null) as Preferences["language"] })}
      />
    </>
  );
}
