import { graphql } from "@/api";

export const EarlierRequests = graphql(`
  query EarlierRequests($process: String) {
    instances(filter: { mine: true, process: $process }, first: 5) {
      nodes {
        id
        title
        number
        startedAt
        process {
          key
          name
          startable
        }
      }
    }
  }
`);

export const startAddress = (key: string, copy?: string) =>
  `/start/${encodeURIComponent(key)}${copy ? `?copy=${copy}` : ""}`;
