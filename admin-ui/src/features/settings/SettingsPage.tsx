import { Group, Input, SegmentedControl, Stack, useMantineColorScheme } from "@mantine/core";
import { joined } from "@/features/requests/naming";
import { language, LANGUAGE_NAMES, switchLanguage } from "@/language";
import { useViewer } from "@/session/viewer";
import { Page } from "@/ui/Page";
import { Section } from "@/ui/Section";
import { MailPreferences } from "./MailPreferences";
import { t } from "./messages";
import { Security } from "./Security";
import { StandIns } from "./StandIns";

export default function SettingsPage() {
  const viewer = useViewer();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const languages = (["en", "zh"] as const).map((value) => ({ value, label: LANGUAGE_NAMES[value] }));
  const themes = (["auto", "light", "dark"] as const).map((value) => ({ value, label: t[value] }));
  return (
    <Page title={t.title} description={joined(viewer.name, viewer.username, viewer.tenant.name)}>
      <Stack maw={760}>
        {!viewer.isOperator && <StandIns />}
        {!viewer.isOperator && <MailPreferences />}
        <Section title={t.display} description={t.displayHint}>
          <Group gap="12px 32px">
            <Input.Wrapper label={t.language} labelElement="div">
              <SegmentedControl
                display="flex"
                aria-label={t.language}
                data={languages}
                value={language}
                onChange={switchLanguage}
              />
            </Input.Wrapper>
            <Input.Wrapper label={t.theme} labelElement="div">
              <SegmentedControl
                display="flex"
                aria-label={t.theme}
                data={themes}
                value={colorScheme}
                onChange={setColorScheme}
              />
            </Input.Wrapper>
          </Group>
        </Section>
        <Security />
      </Stack>
    </Page>
  );
}
