// Gathers what every feature folder registers.

import { translate } from "@/language";
import type { Viewer } from "@/session/viewer";
import type { Feature, NavigationSection } from "./feature";

const features = Object.values(
  import.meta.glob<Feature>("../features/*/index.{ts,tsx}", { eager: true, import: "default" }),
);

export const pages = features.flatMap((feature) => feature.pages ?? []);
export const publicPages = features.flatMap((feature) => feature.publicPages ?? []);
const links = features.flatMap((feature) => feature.links ?? []).sort((one, other) => one.order - other.order);

const SECTION_TITLES: Record<NavigationSection, string> = {
  work: translate(["My work", "我的工作"]),
  processes: translate(["Processes", "流程"]),
  organisation: translate(["Organisation", "组织"]),
  integrations: translate(["Integrations", "集成"]),
  platform: translate(["Platform", "平台"]),
};

/** The sections in which this viewer may use anything. */
export function navigationFor(viewer: Viewer) {
  const allowed = links.filter((link) => link.allowed(viewer));
  return Object.entries(SECTION_TITLES)
    .map(([section, title]) => ({ section, title, links: allowed.filter((link) => link.section === section) }))
    .filter((section) => section.links.length > 0);
}
