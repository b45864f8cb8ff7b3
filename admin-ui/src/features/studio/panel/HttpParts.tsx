// The settings of an HTTP step.

import { graphql, useData } from "@/api";
import { messages } from "@/language";
import type { Element } from "../model/bpmn";
import { addExtension, attribute, extensionOrNew, extensions, removeExtension, setting } from "../model/settings";
import { Choice, Flag, ofAttribute, ofFlag, ofSetting, Part, Rows, TextBox } from "./controls";
import { NamedValues, ValueBoxes } from "./DataParts";

const Connections = graphql(`
  query StudioConnections {
    httpConnections(first: 200) {
      nodes {
        name
      }
    }
  }
`);

const t = messages({
  connection: ["Connection", "连接"],
  noConnection: ["None: a full address", "不使用，填写完整地址"],
  method: ["Method", "方法"],
  usualMethod: ["GET, or POST with a body", "GET；有请求体时为 POST"],
  url: ["Address", "地址"],
  headers: ["Headers", "请求头"],
  addHeader: ["Add a header", "添加请求头"],
  body: ["Body", "请求体"],
  addBody: ["Add a body", "添加请求体"],
  answer: ["The response", "响应"],
  asText: ["Read it as text, not JSON", "按文本而非 JSON 读取"],
  responses: ["Variables from the response", "从响应中取值"],
  addResponse: ["Take a value from it", "添加取值"],
  failures: ["Failures", "失败处理"],
  timeout: ["Give up after", "超时时间"],
  addStatus: ["Handle a status", "添加状态码规则"],
  status: ["Status", "状态码"],
  then: ["Then", "处理方式"],
  error: ["Throw an error", "抛出错误"],
  complete: ["Go on", "继续执行"],
  retry: ["Try again", "重试"],
  incident: ["Raise an incident", "产生故障"],
  code: ["Error code", "错误代码"],
  result: ["Keep its body in the variable", "将响应体保存到变量"],
  retries: ["Retries", "重试"],
});

const options = (values: string[]) => values.map((value): [string, string] => [value, value]);

export function RequestBoxes({ task }: { task: Element }) {
  const connections = useData(Connections, {}).data?.httpConnections.nodes.map(({ name }) => name) ?? [];
  const bodies = extensions(task, "stepwell:body");
  return (
    <>
      <Choice
        label={t.connection}
        options={[["", t.noConnection], ...options(connections)]}
        {...ofSetting(task, "stepwell:connection")}
      />
      <Choice
        label={t.method}
        options={[["", t.usualMethod], ...options(["GET", "POST", "PUT", "PATCH", "DELETE"])]}
        {...ofSetting(task, "stepwell:method")}
      />
      <TextBox label={t.url} placeholder="https://erp.example.com/orders/${id}" {...ofSetting(task, "stepwell:url")} />
      <NamedValues element={task} name="stepwell:header" title={t.headers} addLabel={t.addHeader} />
      <Rows
        addLabel={bodies.length > 0 ? undefined : t.addBody}
        items={bodies}
        onAdd={() => extensionOrNew(task, "stepwell:body")}
        onRemove={removeExtension}
      >
        {(body) => <ValueBoxes holder={body} label={t.body} />}
      </Rows>
    </>
  );
}

export function ResponseParts({ task }: { task: Element }) {
  const statuses = extensions(task, "stepwell:status");
  return (
    <>
      <Part
        title={t.answer}
        isInUse={setting(task, "stepwell:resultVariable") || extensions(task, "stepwell:response").length}
      >
        <TextBox label={t.result} {...ofSetting(task, "stepwell:resultVariable")} />
        <Flag label={t.asText} {...ofFlag(task, "stepwell:asText")} />
        <NamedValues element={task} name="stepwell:response" title={t.responses} addLabel={t.addResponse} />
      </Part>
      <Part title={t.failures} isInUse={statuses.length}>
        <TextBox label={t.timeout} placeholder="PT30S" {...ofSetting(task, "stepwell:timeout")} />
        <TextBox label={t.retries} placeholder="R3/PT10S" {...ofSetting(task, "stepwell:retries")} />
        <Rows
          addLabel={t.addStatus}
          items={statuses}
          onAdd={() => addExtension(task, "stepwell:status", { status: "404" })}
          onRemove={removeExtension}
        >
          {(rule) => (
            <>
              <TextBox label={t.status} placeholder="404, 4xx" {...ofAttribute(rule, "status")} />
              <Choice
                label={t.then}
                options={[
                  ["", t.error],
                  ["complete", t.complete],
                  ["retry", t.retry],
                  ["incident", t.incident],
                ]}
                {...ofAttribute(rule, "then")}
              />
              {["", "error"].includes(attribute(rule, "then")) && (
                <TextBox label={t.code} {...ofAttribute(rule, "code")} />
              )}
            </>
          )}
        </Rows>
      </Part>
    </>
  );
}
