import { graphql } from "@/api";
import { InstanceHeading, titleOf } from "@/features/instances/heading";
import { messages } from "@/language";
import { Empty } from "@/ui/Empty";
import { TwoLines } from "@/ui/Facts";
import { PagedTable } from "@/ui/PagedTable";
import { nameOf } from "@/ui/Person";
import { Section } from "@/ui/Section";
import { Time } from "@/ui/Time";
import { usePaged } from "@/ui/usePaged";
import { words } from "@/ui/words";

const t = messages({
  task: ["Task", "任务"],
  with: ["With", "处理人"],
  due: ["Was due", "到期时间"],
});

const Overdue = graphql(
  `
    query OverdueTasks($process: String, $after: String) {
      tasks(filter: { overdue: true, process: $process }, first: 10, after: $after) {
        nodes {
          id
          name
          elementId
          dueAt
          candidateRoles
          assignee {
            id
            username
            name
          }
          candidateUsers {
            id
            username
            name
          }
          instance {
            ...InstanceHeading
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [InstanceHeading],
);

export function OverdueTasks({ title, process }: { title: string; process: string }) {
  const list = usePaged(Overdue, { process: process || null }, (data) => data.tasks);
  return (
    <Section title={title}>
      <PagedTable
        list={list}
        to={(task) => `/instances/${task.instance.id}`}
        empty={<Empty title={words.none} />}
        columns={[
          {
            title: t.task,
            cell: (task) => <TwoLines first={task.name ?? task.elementId} second={titleOf(task.instance)} />,
          },
          {
            title: t.with,
            desktopOnly: true,
            cell: (task) =>
              task.assignee
                ? nameOf(task.assignee)
                : [...task.candidateUsers.map(nameOf), ...task.candidateRoles].join(", "),
          },
          { title: t.due, align: "right", cell: (task) => <Time at={task.dueAt} /> },
        ]}
      />
    </Section>
  );
}
