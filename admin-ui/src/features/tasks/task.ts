import { graphql, type ResultOf } from "@/api";

export const TaskQuery = graphql(`
  query Task($id: ID!) {
    task(id: $id) {
      id
      name
      elementId
      status
      form
      data
      outcomes
      approvingOutcome
      outcome
      actions
      dueAt
      closedAt
      forOpinion
      foundNobody
      draft {
        variables
      }
      returnTargets {
        elementId
        name
      }
      assignee {
        id
        username
        name
      }
      candidateUsers {
        username
        name
      }
      candidateRoles
      handedOnBy {
        username
        name
      }
      completedBy {
        username
        name
      }
      instance {
        id
        rootId
        title
        number
        status
        startedAt
        form
        variables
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
  }
`);

export type Task = NonNullable<ResultOf<typeof TaskQuery>["task"]>;
export type TaskAction = Task["actions"][number];
