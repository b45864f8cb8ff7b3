import { graphql, useData, useLive } from "@/api";

const Count = graphql(`
  query InboxCount {
    inboxCount
  }
`);

const InboxChanged = graphql(`
  subscription InboxChanged {
    inboxChanged {
      at
    }
  }
`);

/** The navigation always shows this, so its subscription is what keeps the inbox itself live. */
export function InboxCount() {
  useLive(InboxChanged, {});
  const count = useData(Count, {}).data?.inboxCount ?? 0;
  return count > 99 ? "99+" : count || null;
}
