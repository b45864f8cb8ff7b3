// Asks the server what is wrong with the draft, after every change.

import { useEffect, useState } from "react";
import { ask, graphql, type ResultOf } from "@/api";
import { translate, type Translated } from "@/language";
import { deployable } from "../draft/files";
import type { Workbench } from "../draft/workbench";
import { type Element, type Flow, is } from "../model/bpmn";
import { realId, setting } from "../model/settings";
import { assignmentOf } from "../model/tasks";
import { longTitleOf } from "../wording";

/** The first change is checked at once. This only spaces out the checks while someone types. */
const GAP_MS = 60;
const RETRY_MS = 3000;

const Check = graphql(`
  query CheckModel($resources: [ResourceInput!]!) {
    checkModel(input: { resources: $resources }) {
      findings {
        code
        severity
        message
        help
        elementId
        run
        forceable
      }
    }
  }
`);

export type Finding = ResultOf<typeof Check>["checkModel"]["findings"][number];

export const isError = ({ severity }: Finding) => severity === "ERROR";

const warning = (code: string, element: Element, message: Translated): Finding => ({
  code,
  severity: "WARNING",
  message: translate(message),
  help: null,
  elementId: realId(element),
  run: [],
  forceable: false,
});

/** The server allows a branch that is always taken, but beside an "otherwise" it is one that was never finished. */
function unconditionalBranches({ elements }: Workbench): Finding[] {
  const isUnfinished = ({ sourceRef, conditionExpression, id }: Flow) =>
    is(sourceRef, "ExclusiveGateway") && sourceRef.default && sourceRef.default.id !== id && !conditionExpression;
  return (elements as Flow[])
    .filter(isUnfinished)
    .map((flow) =>
      warning("NO_CONDITION", flow, [
        "Every request that comes here takes this branch.",
        "到达这里的所有申请都会进入此分支。",
      ]),
    );
}

/** Only people who are named one by one can be counted beforehand. */
function shortVotes({ elements }: Workbench): Finding[] {
  return elements
    .filter((element) => is(element, "UserTask"))
    .flatMap((task) => {
      const [needed, assignment] = [Number(setting(task, "stepwell:vote")), assignmentOf(task)];
      if (assignment.to !== "people" || assignment.roles.length > 0 || /[$#]\{/.test(assignment.users.join()))
        return [];
      const chosen = assignment.users.length;
      if (!(chosen > 0 && needed > chosen)) return [];
      return warning("TOO_FEW_VOTERS", task, [
        `It needs ${needed} approvals from ${chosen} chosen, so administrators would have to make up the number.`,
        `需要 ${needed} 人同意，但只选择了 ${chosen} 人，不足的人数将由管理员补足。`,
      ]);
    });
}

/** The server calls an element with no name by its id, which a designer never sees. */
function withoutIds(bench: Workbench, text: string) {
  return text.replace(/`([^`]+)`/g, (quoted, id: string) => {
    const element = bench.find(id);
    return element && !element.name ? `"${longTitleOf(element)}"` : quoted;
  });
}

export async function check(bench: Workbench): Promise<Finding[]> {
  const { findings } = (await ask(Check, { resources: deployable(await bench.files) })).checkModel;
  const worded = findings.map((it) => ({
    ...it,
    message: withoutIds(bench, it.message),
    help: it.help && withoutIds(bench, it.help),
  }));
  return [...worded, ...unconditionalBranches(bench), ...shortVotes(bench)].toSorted(
    (one, other) => Number(isError(other)) - Number(isError(one)),
  );
}

/** One request is under way at a time. `findings` is undefined until the first answer. */
export function useFindings(bench: Workbench) {
  const [proof, setProof] = useState<{ findings?: Finding[]; failure?: unknown }>({});
  useEffect(() => {
    let [checked, isBusy, isStopped]: [unknown, boolean, boolean] = [undefined, false, false];
    async function catchUp() {
      if (isBusy || isStopped || checked === bench.files) return;
      [checked, isBusy] = [bench.files, true];
      const answer = await check(bench).then(
        (findings) => ({ findings, failure: undefined }),
        (failure: unknown) => ({ failure }),
      );
      setProof(answer);
      if (answer.failure) checked = undefined;
      const resume = () => {
        isBusy = false;
        void catchUp();
      };
      setTimeout(resume, answer.failure ? RETRY_MS : GAP_MS);
    }
    void catchUp();
    const unsubscribe = bench.subscribe(() => void catchUp());
    return () => {
      isStopped = true;
      unsubscribe();
    };
  }, [bench]);
  return proof;
}

const HEADLINES: Record<string, Translated> = {
  UNREADABLE: ["The file cannot be read", "无法读取文件"],
  INVALID: ["Cannot run as it is", "当前设置无法运行"],
  UNSUPPORTED: ["Stepwell cannot run this", "Stepwell 不支持此用法"],
  DEAD_END: ["Leads nowhere", "没有后续步骤"],
  DEADLOCK: ["Deadlock: a request can get stuck here", "死锁：申请可能卡在这里"],
  NO_WAY_OUT: ["A loop with no way out", "循环没有出口"],
  UNREACHABLE: ["No request gets here", "任何申请都不会到达这里"],
  RUNS_TWICE: ["Can run twice", "可能执行两次"],
  UNPROVEN: ["Too complex to prove", "过于复杂，无法证明"],
  BECOMES_JOB: ["Needs a worker", "需要工作器来执行"],
  NOT_EXECUTABLE: ["Only a drawing", "仅为图示，不会运行"],
  NOT_IMPORTED: ["A setting has no effect", "有设置不会生效"],
  UNKNOWN_FORM: ["Its form is missing", "缺少表单"],
  REQUIRED_READ_ONLY: ["Nobody can fill in a required field", "必填字段无人可填"],
  UNKNOWN_PROCESS: ["Calls a process that is not published", "调用的流程尚未发布"],
  NO_CONDITION: ["Has no condition yet", "尚未设置条件"],
  NO_DEFAULT: ["No branch may fit", "可能没有任何分支符合条件"],
  NEVER_TRUE: ["Its condition is never true", "条件永远不成立"],
  EMPTY_SUBPROCESS: ["Holds no work", "子流程是空的"],
  UNCAUGHT_ERROR: ["Nothing catches its error", "错误没有被捕获"],
  UNSET_VARIABLE: ["Reads a value that nothing sets", "读取了从未设置的值"],
  LOCAL_OUT_OF_SCOPE: ["Reads a value outside its scope", "在作用域之外读取变量"],
  PARALLEL_WRITE: ["Parallel branches change the same value", "并行分支会修改同一个值"],
  TERMINATE_CUTS_TASKS: ["Can cancel other people's tasks", "可能取消他人的任务"],
  MIXED_OUTCOMES: ["Branches end with different outcomes", "各分支的结果不一致"],
  NO_IMPLEMENTATION: ["Names no topic for a worker", "未指定工作器主题"],
  NO_ASSIGNEE: ["Nobody is chosen", "尚未选择处理人"],
  TOO_FEW_VOTERS: ["Has too few voters", "会签人数不足"],
  EMPTY_ROLE: ["Nobody holds its role", "没有人担任该角色"],
};

export const headlineOf = ({ code }: Finding) => translate(HEADLINES[code] ?? ["Needs a look", "需要检查"]);

/** How a rehearsal or a counterexample lights up elements, by the ids that the server knows. */
export type Marks = Map<string, "active" | "visited">;
