// The settings of a business-rule task: which decision it makes, and where the result goes.

import { graphql, useData } from "@/api";
import { messages } from "@/language";
import type { Element } from "../model/bpmn";
import { set, setting } from "../model/settings";
import { Choice, Flag, ofFlag, ofSetting, Part, TextBox } from "./controls";
import { VersionBoxes } from "./WorkParts";

const Decisions = graphql(`
  query StudioDecisions {
    decisions(first: 1000) {
      nodes {
        key
        name
      }
    }
  }
`);

const t = messages({
  title: ["What it decides", "决策内容"],
  decision: ["Decision table", "决策表"],
  choose: ["Choose…", "请选择…"],
  none: ["There is none yet. Make one under Decisions.", "还没有决策表，请先在“决策”中创建。"],
  result: ["Its result", "结果形式"],
  value: ["Its outputs, for conditions to pick", "各输出项，可在条件中选用"],
  singleEntry: ["The one output of the one rule", "单条规则的单个输出"],
  singleResult: ["The outputs of the one rule", "单条规则的全部输出"],
  collectEntries: ["A list, of each rule's one output", "每条规则的单个输出组成的列表"],
  resultList: ["A list, of each rule's outputs", "每条规则的全部输出组成的列表"],
  variable: ["Keep it in the variable", "保存到变量"],
  spread: ["One for each output", "每个输出项各一个变量"],
  mustMatch: ["Raise an incident if no rule fits", "没有规则匹配时产生故障"],
});

const RESULTS = ["value", "singleEntry", "singleResult", "collectEntries", "resultList"] as const;

/** Camunda has no `value`, so that one is written in Stepwell's namespace. */
function setResult(task: Element, result: string) {
  set(task, "camunda:mapDecisionResult", "");
  set(task, `${result === "value" ? "stepwell" : "camunda"}:mapDecisionResult`, result);
}

export function DecisionPart({ task }: { task: Element }) {
  const known = useData(Decisions, {}).data?.decisions.nodes;
  const decision = ofSetting(task, "camunda:decisionRef");
  const result = setting(task, "camunda:mapDecisionResult") || "resultList";

  function choose(key: string) {
    if (!decision.value && !setting(task, "camunda:resultVariable")) setResult(task, "value");
    if (!key) setResult(task, "");
    decision.onChange(key);
  }

  return (
    <Part title={t.title} isInUse>
      <Choice
        label={t.decision}
        description={known?.length === 0 ? t.none : undefined}
        value={decision.value}
        options={[["", t.choose], ...(known ?? []).map(({ key, name }): [string, string] => [key, name || key])]}
        onChange={choose}
      />
      {decision.value && (
        <>
          <VersionBoxes element={task} of="decisionRef" />
          <Choice
            label={t.result}
            value={result}
            options={RESULTS.map((it) => [it, t[it]])}
            onChange={(it) => setResult(task, it)}
          />
          <TextBox
            label={t.variable}
            placeholder={result === "value" ? t.spread : undefined}
            {...ofSetting(task, "camunda:resultVariable")}
          />
          <Flag label={t.mustMatch} {...ofFlag(task, "stepwell:mustMatch")} />
        </>
      )}
    </Part>
  );
}
