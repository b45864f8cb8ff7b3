// A migration plan as the wizard edits it. It is kept in the address, so that a colleague can look it over.

import type { graphql } from "@/api";

export type MigrationInput = ReturnType<typeof graphql.scalar<"MigrationInput">>;
type Mapping = { from: string; to: string };

export type Versions = { process: string; fromVersion: number; toVersion: number };

/** What becomes of the instances of one process, be it the migrated one or one that it calls. */
export type Rules = Record<"mappings" | "moves", Mapping[]> &
  Record<"cancel" | "start" | "done" | "unset" | "resetTimers" | "reassign", string[]> & {
    script: string;
    pastNewSteps: "PASS" | "STAY" | "SEND_THROUGH";
  };

export type Plan = Rules &
  Record<"instanceIds" | "steps", string[]> &
  Pick<MigrationInput, "filter" | "changedBy"> & { called: (Versions & Rules)[] };

type Written = Record<string, unknown>;

const objects = (value: unknown): Written[] => (Array.isArray(value) ? value.map((item) => ({ ...item })) : []);
const texts = (value: unknown) => (Array.isArray(value) ? value.map(String) : []);
const mappings = (value: unknown) => objects(value).map(({ from, to }) => ({ from: String(from), to: String(to) }));

export function rulesOf(written: Written): Rules {
  return {
    mappings: mappings(written.mappings),
    moves: mappings(written.moves),
    cancel: texts(written.cancel),
    start: texts(written.start),
    done: texts(written.done),
    unset: texts(written.unset),
    resetTimers: texts(written.resetTimers),
    reassign: texts(written.reassign),
    script: String(written.script ?? ""),
    pastNewSteps: (["STAY", "SEND_THROUGH"] as const).find((each) => each === written.pastNewSteps) ?? "PASS",
  };
}

/** Gives null for a plan that was cut short, which must not pass for one that chooses every instance. Never forces. */
export function readPlan(text: string): Plan | null {
  let written: Written;
  try {
    written = { ...JSON.parse(text || "{}") };
  } catch {
    return null;
  }
  const called = objects(written.called).map((each) => ({
    process: String(each.process),
    fromVersion: Number(each.fromVersion),
    toVersion: Number(each.toVersion),
    ...rulesOf(each),
  }));
  return {
    ...rulesOf(written),
    called,
    instanceIds: texts(written.instanceIds),
    steps: texts(written.steps),
    filter: (written.filter ?? undefined) as Plan["filter"],
    changedBy: written.changedBy ? String(written.changedBy) : undefined,
  };
}

function isUnsaid(value: unknown) {
  return value === undefined || value === "" || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
}

/** Without what is empty: to the API, an empty list of instances would choose none. */
export function said<Settings extends object>(settings: Settings): Partial<Settings> {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => !isUnsaid(value))) as Partial<Settings>;
}

export function inputOf(versions: Versions, plan: Plan, force: boolean): MigrationInput {
  const called = plan.called.map((each) => ({ ...each, script: each.script || null, force }));
  return { ...versions, ...said({ ...plan, called }), force };
}
