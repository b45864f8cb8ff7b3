// What a webhook or a feed is given: which events, of which processes, with which variables.

import { TagsInput } from "@mantine/core";
import { graphql, useData } from "@/api";
import { messages } from "@/language";
import { useProcessChoices } from "@/ui/choices";
import { TwoLines } from "@/ui/Facts";

const t = messages({
  description: ["Description", "说明"],
  events: ["Events", "事件"],
  eventsHint: [
    "Pick some, or type a pattern such as task.* or emitted.NAME.",
    "选择事件，或输入 task.*、emitted.名称 这样的模式。",
  ],
  processes: ["Processes", "流程"],
  processesHint: ["Leave it empty for all of them.", "留空表示所有流程。"],
  variables: ["Variables to send", "要发送的变量"],
  variablesHint: ["Only those that you name here leave Stepwell.", "只有在这里列出的变量才会被发送。"],
});
export { t as eventWords };

const EventTypes = graphql(`
  query EventTypes {
    eventTypes {
      name
      description
    }
  }
`);

export function EventChoice({ field }: { field: (name: "events" | "processes" | "variables") => object }) {
  const types = new Map(useData(EventTypes, {}).data?.eventTypes.map(({ name, description }) => [name, description]));
  const keys = useProcessChoices().map(({ value }) => value);
  return (
    <>
      <TagsInput
        label={t.events}
        description={t.eventsHint}
        withAsterisk
        data={[...types.keys()]}
        renderOption={({ option }) => (
          <div>
            <TwoLines first={option.value} second={types.get(option.value)} />
          </div>
        )}
        {...field("events")}
      />
      <TagsInput label={t.processes} description={t.processesHint} data={keys} {...field("processes")} />
      <TagsInput label={t.variables} description={t.variablesHint} {...field("variables")} />
    </>
  );
}
