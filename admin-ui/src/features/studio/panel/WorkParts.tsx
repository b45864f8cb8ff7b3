// The settings of steps that no person does: scripts, jobs, mail and calls of other processes.

import { graphql, useData } from "@/api";
import { messages } from "@/language";
import { type Element, is, isJuel } from "../model/bpmn";
import {
  addExtension,
  attribute,
  extensions,
  type Name,
  removeExtension,
  set,
  setAttribute,
  setTexts,
  setting,
  texts,
} from "../model/settings";
import { builtInOf, names } from "../wording";
import { CodeBox } from "./CodeBox";
import { type Bound, Choice, Flag, ofAttribute, ofSetting, Part, Rows, Tags, TextBox } from "./controls";
import { RequestBoxes, ResponseParts } from "./HttpParts";

const Callable = graphql(`
  query CallableProcesses {
    processes(first: 200) {
      nodes {
        key
      }
    }
  }
`);

const t = messages({
  script: ["Script", "脚本"],
  result: ["Keep the result in the variable", "将结果保存到变量"],
  work: ["What it does", "执行内容"],
  doneBy: ["Kind of work", "执行方式"],
  job: ["Job for a worker", "工作器任务"],
  topic: ["Topic", "主题"],
  topicHint: ["Workers ask for jobs by their topic.", "工作器按主题领取任务。"],
  retries: ["Retries", "重试"],
  priority: ["Priority", "优先级"],
  to: ["To", "收件人"],
  toHint: ["Addresses or usernames. ${initiator} is the requester.", "邮箱地址或用户名，${initiator} 表示发起人。"],
  cc: ["Cc", "抄送"],
  bcc: ["Bcc", "密送"],
  replyTo: ["Reply to", "回复地址"],
  subject: ["Subject", "邮件主题"],
  text: ["Text", "正文"],
  textHint: ["Write ${amount} to quote a field.", "用 ${amount} 的形式引用字段。"],
  html: ["HTML", "HTML 正文"],
  moreMail: ["More recipients, and HTML", "更多收件人与 HTML"],
  process: ["Process", "流程"],
  version: ["Version", "版本"],
  latest: ["The latest", "最新版本"],
  deployment: ["The one published with this", "与本流程一同发布的版本"],
  fixed: ["A fixed one", "指定版本"],
  number: ["Version number", "版本号"],
  sendAll: ["Send all variables", "传入全部变量"],
  receiveAll: ["Receive all variables", "传回全部变量"],
  send: ["Send a variable", "添加传入变量"],
  receive: ["Receive a variable", "添加传回变量"],
  source: ["From (a name, or ${…})", "来源（变量名或 ${…}）"],
  target: ["Into", "目标变量"],
});

/** The text of an extension element that is there only while it has one. */
const ofText = (element: Element, name: Name): Bound => ({
  value: texts(element, name)[0] ?? "",
  onChange: (text) => setTexts(element, name, text ? [text] : []),
});

const ofTexts = (element: Element, name: Name): Bound<string[]> => ({
  value: texts(element, name),
  onChange: (values) => setTexts(element, name, values),
});

export function ScriptPart({ task }: { task: Element }) {
  const rewrite = (script: string) => Object.assign(task, { script, scriptFormat: isJuel(script) ? "juel" : "rhai" });
  return (
    <Part title={t.work} isInUse>
      <CodeBox label={t.script} value={attribute(task, "script")} onChange={rewrite} />
      <TextBox label={t.result} {...ofSetting(task, "camunda:resultVariable")} />
    </Part>
  );
}

const JAVA: Name[] = ["camunda:class", "camunda:delegateExpression", "camunda:expression"];

export function JobBoxes({ job }: { job: Element }) {
  function changeTopic(topic: string) {
    for (const name of JAVA) set(job, name, "");
    set(job, "camunda:type", "external");
    set(job, "camunda:topic", topic);
  }
  const java = JAVA.map((name) => setting(job, name)).find(Boolean);
  return (
    <>
      <TextBox
        label={t.topic}
        description={t.topicHint}
        placeholder={java}
        value={setting(job, "camunda:topic")}
        onChange={changeTopic}
      />
      <TextBox label={t.result} {...ofSetting(job, "stepwell:resultVariable")} />
      <TextBox label={t.retries} placeholder="R3/PT10S" {...ofText(job, "camunda:failedJobRetryTimeCycle")} />
      <TextBox label={t.priority} {...ofSetting(job, "camunda:taskPriority")} />
    </>
  );
}

const SETTINGS_OF_WORK =
  "type topic taskPriority class delegateExpression expression connection method url timeout retries asText subject replyTo resultVariable";
const ELEMENTS_OF_WORK = "header body response status to cc bcc text html field argument failedJobRetryTimeCycle";

/** What one kind of work has set would have no effect on another. */
function changeWork(task: Element, kind: string) {
  for (const name of SETTINGS_OF_WORK.split(" ")) set(task, `stepwell:${name}`, "");
  for (const name of ELEMENTS_OF_WORK.split(" ")) setTexts(task, `stepwell:${name}`, []);
  set(task, "stepwell:type", kind);
}

export function ServiceParts({ task, isInModeler }: { task: Element; isInModeler: boolean }) {
  const kind = builtInOf(task);
  const builtIn: [string, string] = is(task, "SendTask") ? ["mail", names.mail] : ["http", names.http];
  return (
    <>
      <Part title={t.work} isInUse>
        {isInModeler && !is(task, "BusinessRuleTask") && (
          <Choice
            label={t.doneBy}
            value={kind ?? ""}
            options={[["", t.job], builtIn]}
            onChange={(it) => changeWork(task, it)}
          />
        )}
        {!kind && <JobBoxes job={task} />}
        {kind === "http" && <RequestBoxes task={task} />}
        {kind === "mail" && (
          <>
            <Tags
              label={t.to}
              description={t.toHint}
              suggestions={["${initiator}"]}
              {...ofTexts(task, "stepwell:to")}
            />
            <TextBox label={t.subject} {...ofSetting(task, "stepwell:subject")} />
            <TextBox label={t.text} description={t.textHint} lines={4} {...ofText(task, "stepwell:text")} />
          </>
        )}
      </Part>
      {kind === "http" && <ResponseParts task={task} />}
      {kind === "mail" && (
        <Part title={t.moreMail}>
          <Tags label={t.cc} {...ofTexts(task, "stepwell:cc")} />
          <Tags label={t.bcc} {...ofTexts(task, "stepwell:bcc")} />
          <TextBox label={t.replyTo} {...ofSetting(task, "stepwell:replyTo")} />
          <TextBox label={t.html} lines={3} {...ofText(task, "stepwell:html")} />
        </Part>
      )}
    </>
  );
}

export function Transfers({ element, direction }: { element: Element; direction: "in" | "out" }) {
  const name: Name = `camunda:${direction}`;
  const whole = extensions(element, name).find((it) => it.variables === "all");

  function changeSource(transfer: Element, source: string) {
    setAttribute(transfer, "source", !isJuel(source) && source);
    setAttribute(transfer, "sourceExpression", isJuel(source) && source);
  }

  return (
    <>
      <Flag
        label={direction === "in" ? t.sendAll : t.receiveAll}
        value={Boolean(whole)}
        onChange={() => (whole ? removeExtension(whole) : addExtension(element, name, { variables: "all" }))}
      />
      <Rows
        addLabel={direction === "in" ? t.send : t.receive}
        items={extensions(element, name).filter((it) => !it.variables && !it.businessKey)}
        onAdd={() => addExtension(element, name)}
        onRemove={removeExtension}
      >
        {(transfer) => (
          <>
            <TextBox
              label={t.source}
              value={attribute(transfer, "source") || attribute(transfer, "sourceExpression")}
              onChange={(it) => changeSource(transfer, it)}
            />
            <TextBox label={t.target} {...ofAttribute(transfer, "target")} />
          </>
        )}
      </Rows>
    </>
  );
}

export function VersionBoxes({ element, of }: { element: Element; of: "calledElement" | "decisionRef" }) {
  const binding = ofSetting(element, `camunda:${of}Binding`);
  return (
    <>
      <Choice
        label={t.version}
        options={[
          ["", t.latest],
          ["deployment", t.deployment],
          ["version", t.fixed],
        ]}
        {...binding}
      />
      {binding.value === "version" && <TextBox label={t.number} {...ofSetting(element, `camunda:${of}Version`)} />}
    </>
  );
}

export function CallPart({ call }: { call: Element }) {
  const keys = useData(Callable, {}).data?.processes.nodes.map(({ key }) => key) ?? [];
  return (
    <Part title={t.work} isInUse>
      <TextBox label={t.process} suggestions={keys} {...ofAttribute(call, "calledElement")} />
      <VersionBoxes element={call} of="calledElement" />
      <Transfers element={call} direction="in" />
      <Transfers element={call} direction="out" />
      <TextBox label={t.result} {...ofSetting(call, "stepwell:resultVariable")} />
    </Part>
  );
}
