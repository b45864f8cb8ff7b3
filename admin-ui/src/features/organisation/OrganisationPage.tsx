// The tenant's name, time zone and working days.

import { Checkbox, Group, Select, SimpleGrid, TagsInput, TextInput } from "@mantine/core";
import { type ResultOf, graphql, mutate, useData } from "@/api";
import { messages } from "@/language";
import { choicesOf, timeZoneChoices } from "@/ui/choices";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { SettingsForm } from "@/ui/SettingsForm";
import { words } from "@/ui/words";

const t = messages({
  title: ["Name and calendar", "名称与日历"],
  organisation: ["Organisation", "组织"],
  slug: ["Name for signing in", "登录时填写的名称"],
  timeZone: ["Time zone", "时区"],
  calendar: ["Working days", "工作日"],
  workdays: ["Days of the week", "每周工作日"],
  workdaysHint: [
    "Due dates such as “3 working days” count these. Those already set keep their times.",
    "“3 个工作日”等期限按此计算。已设定的期限不受影响。",
  ],
  holidays: ["Holidays", "节假日"],
  extraWorkdays: ["Extra working days", "调休上班日"],
  datesHint: ["Type or paste dates, such as 2030-12-25.", "输入或粘贴日期，例如 2030-12-25。"],
});

const weekdays = messages({
  MONDAY: ["Mon", "周一"],
  TUESDAY: ["Tue", "周二"],
  WEDNESDAY: ["Wed", "周三"],
  THURSDAY: ["Thu", "周四"],
  FRIDAY: ["Fri", "周五"],
  SATURDAY: ["Sat", "周六"],
  SUNDAY: ["Sun", "周日"],
});

const DATE_SEPARATORS = [",", "，", ";", " ", "\t", "\n"];

const Organisation = graphql(`
  query Organisation {
    tenant {
      id
      slug
      name
      timeZone
    }
    calendar {
      workdays
      holidays
      extraWorkdays
    }
  }
`);
const UpdateTenant = graphql(`
  mutation UpdateTenant($input: UpdateTenantInput!) {
    updateTenant(input: $input) {
      id
    }
  }
`);
const SetCalendar = graphql(`
  mutation SetCalendar($input: CalendarInput!) {
    setCalendar(input: $input) {
      workdays
    }
  }
`);

function Forms({ tenant, calendar: { workdays, holidays, extraWorkdays } }: ResultOf<typeof Organisation>) {
  return (
    <>
      <SettingsForm
        title={t.organisation}
        initial={{ name: tenant.name, timeZone: tenant.timeZone }}
        onSubmit={(input) => mutate(UpdateTenant, { input })}
      >
        {(form) => (
          <SimpleGrid cols={{ base: 1, sm: 3 }}>
            <TextInput label={words.name} required {...form.getInputProps("name")} />
            <Select
              label={t.timeZone}
              data={timeZoneChoices(tenant.timeZone)}
              searchable
              allowDeselect={false}
              {...form.getInputProps("timeZone")}
            />
            <TextInput label={t.slug} value={tenant.slug} readOnly variant="filled" />
          </SimpleGrid>
        )}
      </SettingsForm>
      <SettingsForm
        title={t.calendar}
        initial={{ workdays, holidays, extraWorkdays }}
        onSubmit={(input) => mutate(SetCalendar, { input })}
      >
        {(form) => (
          <>
            <Checkbox.Group label={t.workdays} description={t.workdaysHint} {...form.getInputProps("workdays")}>
              <Group mt="xs">
                {choicesOf(weekdays).map(({ value, label }) => (
                  <Checkbox key={value} value={value} label={label} />
                ))}
              </Group>
            </Checkbox.Group>
            <SimpleGrid cols={{ base: 1, sm: 2 }}>
              {(["holidays", "extraWorkdays"] as const).map((field) => (
                <TagsInput
                  key={field}
                  label={t[field]}
                  description={t.datesHint}
                  splitChars={DATE_SEPARATORS}
                  {...form.getInputProps(field)}
                />
              ))}
            </SimpleGrid>
          </>
        )}
      </SettingsForm>
    </>
  );
}

export default function OrganisationPage() {
  return (
    <Page title={t.title}>
      <Loaded result={useData(Organisation, {})}>{(data) => <Forms {...data} />}</Loaded>
    </Page>
  );
}
