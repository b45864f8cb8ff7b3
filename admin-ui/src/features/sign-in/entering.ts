// What the ways of signing in share.

import { useSearchParams } from "react-router";
import { setCredentials, type Credentials } from "@/session/credentials";

const LAST_TENANT_KEY = "stepwell.tenant";

/** Kept in `sessionStorage` while the browser is away at the tenant's identity provider. */
export const PENDING_SIGN_IN_KEY = "stepwell.pending-sign-in";

export interface PendingSignIn {
  tenant: string;
  binding: string;
  returnTo: string;
}

export const EXACT_INPUT = { autoCapitalize: "none", spellCheck: false, size: "md", withAsterisk: false };

/** The tenant that the address names, or else the last one used. */
export function useLikelyTenant() {
  return useSearchParams()[0].get("tenant") ?? localStorage.getItem(LAST_TENANT_KEY) ?? "";
}

export function enter(tenant: string, credentials: Credentials) {
  localStorage.setItem(LAST_TENANT_KEY, tenant);
  setCredentials(credentials);
}
