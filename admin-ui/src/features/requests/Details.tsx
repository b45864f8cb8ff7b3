import { Text } from "@mantine/core";
import { FormView } from "@/forms/FormView";
import { PlainValues } from "@/forms/PlainValues";
import type { Values } from "@/forms/schema";
import { t } from "./messages";

interface Props {
  form: unknown;
  data: unknown;
  source: { task: string } | { instance: string };
}

/** What a request says, to read. */
export function Details({ form, data, source }: Props) {
  if (form) return <FormView readOnly schema={form} data={data} source={source} />;
  if (Object.keys(data as Values).length > 0) return <PlainValues values={data as Values} source={source} />;
  return (
    <Text size="sm" c="dimmed">
      {t.noDetails}
    </Text>
  );
}
