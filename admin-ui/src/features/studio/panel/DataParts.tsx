// Settings that many kinds of element share: named values, mappings, loops and listeners.

import { Text } from "@mantine/core";
import { messages } from "@/language";
import { create, type Element, expressionOf, is, isJuel, setExpression } from "../model/bpmn";
import {
  addExtension,
  attribute,
  extensionOrNew,
  extensions,
  type Name,
  removeExtension,
  set,
  setAttribute,
  setting,
} from "../model/settings";
import { CodeBox } from "./CodeBox";
import { ConditionBox } from "./ConditionBox";
import { type Bound, Choice, Flag, ofAttribute, ofBody, ofSetting, Part, Rows, TextBox } from "./controls";

const t = messages({
  name: ["Name", "名称"],
  kind: ["Written as", "写法"],
  text: ["Text, with ${…} for values", "文本，可用 ${…} 引用值"],
  script: ["Script", "脚本"],
  value: ["Value", "值"],
  nested: ["A list or map from the imported file. It is kept as it is.", "来自导入文件的列表或映射，将原样保留。"],
  mappings: ["Inputs and outputs", "输入与输出"],
  inputs: ["Inputs: this step's own variables", "输入：此步骤的局部变量"],
  outputs: ["Outputs: written when it finishes", "输出：完成时写入"],
  addInput: ["Add an input", "添加输入"],
  addOutput: ["Add an output", "添加输出"],
  loop: ["Loop", "循环"],
  runs: ["Runs", "执行方式"],
  once: ["Once", "执行一次"],
  together: ["For each item, all at once", "对每一项同时执行"],
  inTurn: ["For each item, one after another", "对每一项依次执行"],
  repeat: ["While a condition holds", "条件成立时重复执行"],
  collection: ["List of items", "项目列表"],
  count: ["Or a number of items", "或项目数量"],
  item: ["Variable for the item", "当前项的变量名"],
  result: ["Variable with an item's result", "单项结果的变量名"],
  results: ["Variable for all results", "全部结果的变量名"],
  stop: ["Stop early when", "提前结束的条件"],
  testBefore: ["Test before the first run too", "首次执行前也检查条件"],
  maximum: ["At most this many runs", "最多执行次数"],
  listeners: ["Listeners", "监听器"],
  addListener: ["Add a listener", "添加监听器"],
  addTaskListener: ["Add a task listener", "添加任务监听器"],
  when: ["When", "时机"],
  start: ["It starts", "开始时"],
  end: ["It ends", "结束时"],
  take: ["The flow is taken", "经过连线时"],
  create: ["The task is created", "任务创建时"],
  assignment: ["The task is assigned", "任务分配时"],
  complete: ["The task is completed", "任务完成时"],
  delete: ["The task is cancelled", "任务取消时"],
});

export const ofExpression = (holder: Element, property: string): Bound => ({
  value: expressionOf(holder, property),
  onChange: (code) => setExpression(holder, property, code),
});

const scriptIn = (holder: Element) => extensions(holder, "camunda:script")[0];

function putScript(holder: Element, code: string) {
  Object.assign(holder, { $body: undefined, $children: [] });
  addExtension(holder, "camunda:script", { scriptFormat: isJuel(code) ? "juel" : "rhai", $body: code });
}

/** What a parameter holds: text, or a script. */
export function ValueBoxes({ holder, label = t.value }: { holder: Element; label?: string }) {
  const script = scriptIn(holder);
  if (!script && holder.$children?.length)
    return (
      <Text size="xs" c="dimmed">
        {t.nested}
      </Text>
    );
  const changeKind = (kind: string) =>
    kind === "script"
      ? putScript(holder, holder.$body ?? "")
      : Object.assign(holder, { $body: script.$body, $children: [] });
  return (
    <>
      <Choice
        label={t.kind}
        value={script ? "script" : "text"}
        options={[
          ["text", t.text],
          ["script", t.script],
        ]}
        onChange={changeKind}
      />
      {script ? (
        <CodeBox label={label} value={script.$body ?? ""} onChange={(code) => putScript(holder, code)} />
      ) : (
        <TextBox label={label} lines={1} {...ofBody(holder)} />
      )}
    </>
  );
}

interface ValuesProps {
  element: Element;
  /** The extension element that holds them, if the element does not itself. */
  inside?: Name;
  name: Name;
  title: string;
  addLabel: string;
}

export function NamedValues({ element, inside, name, ...labels }: ValuesProps) {
  const holder = inside ? extensions(element, inside)[0] : element;

  function remove(item: Element) {
    removeExtension(item);
    if (inside && holder.$children?.length === 0) removeExtension(holder);
  }

  return (
    <Rows
      {...labels}
      items={extensions(holder, name)}
      onAdd={() => addExtension(inside ? extensionOrNew(element, inside) : element, name)}
      onRemove={remove}
    >
      {(item) => (
        <>
          <TextBox label={t.name} {...ofAttribute(item, "name")} />
          <ValueBoxes holder={item} />
        </>
      )}
    </Rows>
  );
}

export function Mappings({ node }: { node: Element }) {
  const shared = { element: node, inside: "camunda:inputOutput" as const };
  return (
    <Part title={t.mappings} isInUse={extensions(node, shared.inside).length}>
      <NamedValues {...shared} name="camunda:inputParameter" title={t.inputs} addLabel={t.addInput} />
      <NamedValues {...shared} name="camunda:outputParameter" title={t.outputs} addLabel={t.addOutput} />
    </Part>
  );
}

/** Camunda's attribute cannot hold Rhai, and Stepwell's holds both. */
const ofCollection = (loop: Element): Bound => ({
  value: setting(loop, "stepwell:collection"),
  onChange(code) {
    set(loop, "camunda:collection", "");
    set(loop, isJuel(code) ? "camunda:collection" : "stepwell:collection", code);
  },
});

export function Loop({ activity }: { activity: Element }) {
  const loop = activity.loopCharacteristics;
  const isForItems = is(loop, "MultiInstanceLoopCharacteristics");
  const kind = !loop ? "once" : !isForItems ? "repeat" : loop.isSequential ? "inTurn" : "together";

  function change(next: string) {
    const forItems = () => (isForItems ? loop! : create("bpmn:MultiInstanceLoopCharacteristics", {}, activity));
    if (next === "once") activity.loopCharacteristics = undefined;
    else if (next === "repeat") activity.loopCharacteristics = create("bpmn:StandardLoopCharacteristics", {}, activity);
    else activity.loopCharacteristics = Object.assign(forItems(), { isSequential: next === "inTurn" });
  }

  return (
    <Part title={t.loop} isInUse={loop}>
      <Choice
        label={t.runs}
        value={kind}
        options={(["once", "together", "inTurn", "repeat"] as const).map((it) => [it, t[it]])}
        onChange={change}
      />
      {loop && isForItems && (
        <>
          <CodeBox label={t.collection} {...ofCollection(loop)} />
          <CodeBox label={t.count} {...ofExpression(loop, "loopCardinality")} />
          <TextBox label={t.item} {...ofSetting(loop, "camunda:elementVariable")} />
          <TextBox label={t.result} {...ofSetting(loop, "stepwell:outputElement")} />
          <TextBox label={t.results} {...ofSetting(loop, "stepwell:outputCollection")} />
          <ConditionBox label={t.stop} {...ofExpression(loop, "completionCondition")} />
        </>
      )}
      {loop && !isForItems && (
        <>
          <ConditionBox {...ofExpression(loop, "loopCondition")} />
          <Flag label={t.testBefore} value={Boolean(loop.testBefore)} onChange={(it) => (loop.testBefore = it)} />
          <TextBox
            label={t.maximum}
            value={String(loop.loopMaximum ?? "")}
            onChange={(it) => (loop.loopMaximum = parseInt(it) || undefined)}
          />
        </>
      )}
    </Part>
  );
}

const REPLACED_BY_A_SCRIPT = ["class", "delegateExpression", "expression"];

export function Listeners({ element }: { element: Element }) {
  function rows(name: Name, addLabel: string, events: (keyof typeof t)[]) {
    const rewrite = (listener: Element, code: string) => {
      for (const other of REPLACED_BY_A_SCRIPT) setAttribute(listener, other, "");
      putScript(listener, code);
    };
    return (
      <Rows
        addLabel={addLabel}
        items={extensions(element, name)}
        onAdd={() => addExtension(element, name, { event: events[0] })}
        onRemove={removeExtension}
      >
        {(listener) => (
          <>
            <Choice
              label={t.when}
              options={events.map((event) => [event, t[event]])}
              {...ofAttribute(listener, "event")}
            />
            <CodeBox
              label={t.script}
              description={attribute(listener, "class") || attribute(listener, "delegateExpression")}
              value={scriptIn(listener)?.$body ?? attribute(listener, "expression")}
              onChange={(code) => rewrite(listener, code)}
            />
          </>
        )}
      </Rows>
    );
  }
  return (
    <Part
      title={t.listeners}
      isInUse={
        extensions(element, "camunda:executionListener").length + extensions(element, "camunda:taskListener").length
      }
    >
      {rows("camunda:executionListener", t.addListener, is(element, "SequenceFlow") ? ["take"] : ["start", "end"])}
      {is(element, "UserTask") &&
        rows("camunda:taskListener", t.addTaskListener, ["create", "assignment", "complete", "delete"])}
    </Part>
  );
}
