// A rehearsal is a scenario that grows by a step at a time. The server plays it from its start each time, and stores nothing.

import { useEffect, useEffectEvent, useState } from "react";
import { ask, graphql, type ResultOf } from "@/api";
import { messages } from "@/language";
import { deployable } from "../draft/files";
import { useWorkbench, type Workbench } from "../draft/workbench";

const Rehearse = graphql(`
  query RehearseDraft($input: RehearseInput!) {
    rehearse(input: $input) {
      findings {
        severity
        message
        forceable
      }
      scenarios {
        name
        failure {
          message
        }
        steps {
          now
          refusal
          status
          end
          variables
          flows
          waits {
            kind
            elementId
            name
            title
            dueAt
            people
            outcomes
            form
            data
            explanation
          }
        }
      }
    }
  }
`);

const t = messages({ unsound: ["Mend the draft's errors first:", "请先修正草稿中的错误："] });

export type Played = ResultOf<typeof Rehearse>["rehearse"]["scenarios"][number];
export type Scene = Played["steps"][number];
export type Wait = Scene["waits"][number];

export interface Move {
  /** What the log shows. */
  description: string;
  as?: string;
  [key: string]: unknown;
}

export async function play(bench: Workbench, scenarios: string, tenantPeople = false): Promise<Played[]> {
  const { rehearse } = await ask(Rehearse, {
    input: { resources: deployable(await bench.files), scenarios, tenantPeople },
  });
  const error = rehearse.findings.find(({ severity, forceable }) => severity === "ERROR" && !forceable);
  if (error) throw new Error(`${t.unsound} ${error.message}`);
  return rehearse.scenarios;
}

export function useStage() {
  const bench = useWorkbench();
  const [now] = useState(() => new Date().toISOString());
  const [stage, setStage] = useState<{ moves: Move[]; scenes: Scene[] }>({ moves: [], scenes: [] });

  /** Gives the moves that were allowed, and why the next was not. */
  async function playMoves(moves: Move[]) {
    if (moves.length === 0) return { moves, scenes: [] };
    const people = Object.fromEntries(moves.flatMap(({ as }) => (as ? [[as, []]] : [])));
    const [{ steps, failure }] = await play(
      bench,
      JSON.stringify({ now, people, scenarios: [{ name: "rehearsal", steps: moves }] }),
      true,
    );
    // An open incident fails a scenario, but is a state that a rehearsal shows.
    const isRefused =
      failure && (steps.at(-1)?.refusal || !steps.at(-1)?.waits.some(({ kind }) => kind === "INCIDENT"));
    const scenes = isRefused ? steps.slice(0, -1) : steps;
    const refusal = scenes.length < moves.length ? (steps.at(-1)?.refusal ?? failure?.message) : undefined;
    return { moves: moves.slice(0, scenes.length), scenes, refusal };
  }

  // After an edit, the same moves are played on the new model for as far as they go.
  const replay = useEffectEvent(() => playMoves(stage.moves).then(setStage, () => setStage({ moves: [], scenes: [] })));
  useEffect(() => void replay(), [bench.files]);

  return {
    ...stage,
    /** Throws why a move is refused. */
    async make(move: Move) {
      const next = await playMoves([...stage.moves, move]);
      if (next.refusal) throw new Error(next.refusal);
      setStage(next);
    },
    keep: (count: number) => setStage({ moves: stage.moves.slice(0, count), scenes: stage.scenes.slice(0, count) }),
  };
}
