import { graphql, type ResultOf } from "@/api";
import { joined, stepName } from "@/features/requests/naming";
import { nameOf } from "@/ui/Person";

export const Tasks = graphql(`
  query Tasks($filter: TaskFilter, $after: String) {
    tasks(filter: $filter, first: 25, after: $after) {
      nodes {
        id
        name
        elementId
        status
        outcome
        approvingOutcome
        forOpinion
        createdAt
        dueAt
        closedAt
        assignee {
          id
          username
          name
        }
        instance {
          title
          number
          process {
            key
            name
          }
          initiator {
            username
            name
          }
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

export type ListedTask = ResultOf<typeof Tasks>["tasks"]["nodes"][number];

export const detailOf = (task: ListedTask) =>
  joined(nameOf(task.instance.initiator), stepName(task), task.instance.number);
