import { graphql, useData } from "@/api";

const LOOK_EVERY_MS = 60_000;

export const Unread = graphql(`
  query UnreadNotifications {
    notifications(onlyUnread: true, first: 100) {
      nodes {
        id
      }
    }
  }
`);

export function UnreadCount() {
  const count = useData(Unread, {}, { everyMs: LOOK_EVERY_MS }).data?.notifications.nodes.length ?? 0;
  return count > 99 ? "99+" : count || null;
}
