// All that an instance's page shows at first.

import { type ResultOf, graphql } from "@/api";
import { InstanceRow } from "./InstanceTable";

export const InstanceQuery = graphql(
  `
    query ManagedInstance($id: ID!) {
      instance(id: $id) {
        ...InstanceRow
        rootId
        fault
        variables
        visited
        explanation
        process {
          diagram
        }
        ending {
          at
          end
          outcome
          reason
        }
        caller {
          id
          process {
            key
            name
          }
        }
        waits(first: 1000) {
          nodes {
            id
            kind
            elementId
            instanceId
            explanation
            since
            dueAt
          }
        }
        calledInstances(first: 1000) {
          nodes {
            id
            status
          }
        }
      }
    }
  `,
  [InstanceRow],
);

export type Instance = NonNullable<ResultOf<typeof InstanceQuery>["instance"]>;

export const isLive = ({ status }: Pick<Instance, "status">) => status === "RUNNING" || status === "SUSPENDED";
