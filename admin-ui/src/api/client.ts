// The GraphQL client: queries and mutations over HTTP, subscriptions over a WebSocket.

import { authExchange } from "@urql/exchange-auth";
import { createClient } from "graphql-ws";
import { Client, fetchExchange, subscriptionExchange } from "urql";
import type { AnyVariables, DocumentInput, OperationResult } from "urql";
import { authorization, credentials, freshAuthorization, isAboutToExpire, renew } from "@/session/credentials";
import { ApiError } from "./error";
import { refreshAll } from "./refresh";

const MAX_RECONNECT_WAIT_MS = 30_000;

const socket = createClient({
  url: `${location.origin.replace(/^http/, "ws")}/graphql`,
  connectionParams: freshAuthorization,
  retryAttempts: Infinity,
  shouldRetry: () => true,
  retryWait: (retries) =>
    new Promise((resume) => setTimeout(resume, Math.min(1000 * 2 ** retries, MAX_RECONNECT_WAIT_MS))),
});

export const client = new Client({
  url: "/graphql",
  preferGetMethod: false,
  // With this type a refusal comes with status 200, and is not logged by the browser as a failed request.
  fetchOptions: { headers: { accept: "application/json" } },
  exchanges: [
    subscriptionExchange({
      forwardSubscription: (request) => ({
        subscribe: (sink) => ({ unsubscribe: socket.subscribe({ ...request, query: request.query ?? "" }, sink) }),
      }),
    }),
    authExchange(async ({ appendHeaders }) => ({
      addAuthToOperation: (operation) => appendHeaders(operation, authorization()),
      willAuthError: isAboutToExpire,
      didAuthError: (error) => credentials() !== null && ApiError.from(error).code === "UNAUTHENTICATED",
      refreshAuth: renew,
    })),
    fetchExchange,
  ],
});

function dataOf<Result>({ data, error }: OperationResult<Result, AnyVariables>) {
  if (error) throw ApiError.from(error);
  return data as Result;
}

/** Runs a query once. Throws an `ApiError`. */
export async function ask<Result, Variables extends AnyVariables>(
  document: DocumentInput<Result, Variables>,
  variables: NoInfer<Variables>,
) {
  return dataOf<Result>(await client.query(document, variables));
}

/** Runs a mutation and then, unless it is `quiet`, every mounted query again. Throws an `ApiError`. */
export async function mutate<Result, Variables extends AnyVariables>(
  document: DocumentInput<Result, Variables>,
  variables: NoInfer<Variables>,
  { quiet = false } = {},
) {
  const result = await client.mutation(document, variables);
  // A refusal often means that the page is out of date, too.
  if (!quiet) refreshAll();
  return dataOf<Result>(result);
}
