import { graphql, useData } from "@/api";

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
  const count = useData(Unread, {}).data?.notifications.nodes.length ?? 0;
  return count > 99 ? "99+" : count || null;
}
