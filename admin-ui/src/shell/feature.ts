// How a folder under `features/` adds its pages and links to the app.

import type { ComponentType } from "react";
import type { Translated } from "@/language";
import type { Permission, Viewer } from "@/session/viewer";

export type Allowed = (viewer: Viewer) => boolean;
type Load = () => Promise<{ default: ComponentType }>;

export interface PageRoute {
  path: string;
  allowed: Allowed;
  load: Load;
  /** Takes the whole window beside the navigation, with no padding. */
  wide?: boolean;
}

export type NavigationSection = "work" | "processes" | "organisation" | "integrations" | "platform";

export interface NavigationLink {
  section: NavigationSection;
  order: number;
  to: string;
  icon: ComponentType<{ size?: number; stroke?: number }>;
  label: Translated;
  allowed: Allowed;
  /** Shown beside the label, such as a count. */
  badge?: ComponentType;
}

export interface Feature {
  pages?: PageRoute[];
  /** Shown without the navigation, and without signing in. */
  publicPages?: { path: string; load: Load }[];
  links?: NavigationLink[];
}

export const feature = (definition: Feature) => definition;

export const anyone: Allowed = () => true;
export const member: Allowed = (viewer) => !viewer.isOperator;
export const admin: Allowed = (viewer) => viewer.isAdmin;
export const operator: Allowed = (viewer) => viewer.isOperator;

/** Any one of these permissions, for any process. */
export function may(...permissions: Permission[]): Allowed {
  return (viewer) => permissions.some((permission) => viewer.may(permission));
}
