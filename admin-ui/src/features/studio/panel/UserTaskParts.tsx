// The settings of a step that a person does: assignment, votes, four eyes, times and copies.

import { MultiSelect, NumberInput } from "@mantine/core";
import { messages } from "@/language";
import { useWorkbench } from "../draft/workbench";
import { type Element, is } from "../model/bpmn";
import {
  addExtension,
  extensions,
  isSet,
  people,
  realId,
  removeExtension,
  set,
  setTexts,
  setting,
  texts,
} from "../model/settings";
import { assign, assignmentOf, outcomesOf, purposeOf, setOutcomes } from "../model/tasks";
import { outcomeName, titleOf } from "../wording";
import { Choice, Flag, ofBody, ofFlag, ofSetting, Part, Rows, Tags, TextBox, useEdit } from "./controls";
import { FormPart } from "./FormPart";
import { AssignmentBoxes, ofPeople, PeopleBoxes } from "./People";
import { TimeBox } from "./TimeBox";

const t = messages({
  who: ["Who", "由谁处理"],
  copyTo: ["Who gets a copy", "抄送给谁"],
  rule: ["Passes when", "通过条件"],
  single: ["One person decides (no vote)", "由一人决定（非会签）"],
  all: ["Everyone approves", "所有人同意"],
  any: ["The first to answer approves", "最先处理的人同意"],
  count: ["A number of them approve", "达到指定人数"],
  share: ["A share of them approve", "达到指定比例"],
  needed: ["Approvals needed", "需要同意的人数"],
  percent: ["Per cent needed", "需要同意的百分比"],
  inTurn: ["Ask them one after another", "按顺序依次审批"],
  fourEyes: ["Four eyes", "职责分离"],
  notRequester: ["The requester may not decide this", "发起人不能处理此步骤"],
  notThose: ["Nor may anyone who did these steps", "处理过以下步骤的人也不能处理"],
  skip: ["Skip someone who has already approved", "已同意过的人自动跳过"],
  times: ["Deadlines and reminders", "时限与提醒"],
  due: ["Due after", "处理时限"],
  remind: ["Remind after", "多久后提醒"],
  addReminder: ["Add a reminder", "添加提醒"],
  escalate: ["Escalate after", "多久后升级"],
  escalateHint: ["Then those below may act too, or else the manager.", "届时下列人员也可处理；未指定则为主管。"],
  timeout: ["Decide automatically after", "多久后自动处理"],
  timeoutOutcome: ["Automatic answer", "自动处理的结果"],
  choose: ["Choose…", "请选择…"],
  copies: ["Copies once decided", "处理后抄送"],
  answers: ["Answers", "处理结果"],
  outcomes: ["Possible answers", "可选结果"],
  outcomesHint: ["Each is a button. A flow out of the task can follow one.", "每个结果是一个按钮，可由一条连线承接。"],
  approving: ["The answer that counts as yes", "视为同意的结果"],
  byName: ["Known by its name", "按名称自动识别"],
  variable: ["Keep the answer in the variable", "将结果保存到变量"],
  straightBack: ["After a return from here, come straight back", "退回后重新提交时直达此步骤"],
  priority: ["Priority", "优先级"],
  followUp: ["Follow up after", "跟进时间"],
});

function VoteBoxes({ task }: { task: Element }) {
  const vote = setting(task, "stepwell:vote").toLowerCase() || (isSet(task, "stepwell:inTurn") ? "all" : "");
  const number = parseInt(vote);
  const rule = vote.endsWith("%") ? "50%" : Number.isNaN(number) ? vote : "2";
  const editNumber = useEdit(
    (typed: number) => set(task, "stepwell:vote", rule === "2" ? `${typed}` : `${typed}%`),
    true,
  );

  function changeRule(next: string) {
    const assignment = assignmentOf(task);
    set(task, "stepwell:vote", next);
    if (!next) set(task, "stepwell:inTurn", false);
    assign(task, assignment);
  }

  return (
    <>
      <Choice
        label={t.rule}
        value={rule}
        options={[
          ["", t.single],
          ["all", t.all],
          ["any", t.any],
          ["2", t.count],
          ["50%", t.share],
        ]}
        onChange={changeRule}
      />
      {!Number.isNaN(number) && (
        <NumberInput
          label={rule === "2" ? t.needed : t.percent}
          value={number}
          min={1}
          max={rule === "2" ? undefined : 100}
          hideControls
          allowDecimal={false}
          onChange={(typed) => typeof typed === "number" && editNumber(typed)}
        />
      )}
      {vote && <Flag label={t.inTurn} {...ofFlag(task, "stepwell:inTurn")} />}
    </>
  );
}

function FourEyes({ task }: { task: Element }) {
  const others = useWorkbench().elements.filter((it) => is(it, "UserTask") && it !== task && purposeOf(it) !== "copy");
  const barred = texts(task, "stepwell:excludeStep");
  const bar = useEdit((ids: string[]) => setTexts(task, "stepwell:excludeStep", ids));
  return (
    <Part title={t.fourEyes} isInUse={barred.length || isSet(task, "stepwell:excludeInitiator")}>
      <Flag label={t.notRequester} {...ofFlag(task, "stepwell:excludeInitiator")} />
      <MultiSelect
        label={t.notThose}
        value={barred}
        data={others.map((it) => ({ value: realId(it), label: titleOf(it) }))}
        onChange={bar}
      />
      <Flag label={t.skip} {...ofFlag(task, "stepwell:skipRepeatApprover")} />
    </Part>
  );
}

const outcomeOptions = (task: Element) => outcomesOf(task).map((it): [string, string] => [it, outcomeName(it)]);

function Times({ task }: { task: Element }) {
  const [due, escalation, timeout] = (
    ["camunda:dueDate", "stepwell:escalateAfter", "stepwell:timeoutAfter"] as const
  ).map((name) => ofSetting(task, name));
  const reminders = extensions(task, "stepwell:reminder");

  function changeTimeout(time: string) {
    timeout.onChange(time);
    if (!time) set(task, "stepwell:timeoutOutcome", "");
  }

  return (
    <Part title={t.times} isInUse={due.value || escalation.value || timeout.value || reminders.length}>
      <TimeBox label={t.due} {...due} />
      <Rows
        addLabel={t.addReminder}
        items={reminders}
        onAdd={() => addExtension(task, "stepwell:reminder", { $body: "P1D" })}
        onRemove={removeExtension}
      >
        {(reminder) => <TimeBox label={t.remind} {...ofBody(reminder)} />}
      </Rows>
      <TimeBox label={t.escalate} description={escalation.value && t.escalateHint} {...escalation} />
      {escalation.value && (
        <PeopleBoxes
          users={ofPeople(task, "stepwell:escalateUsers")}
          roles={ofPeople(task, "stepwell:escalateGroups")}
        />
      )}
      <TimeBox label={t.timeout} value={timeout.value} onChange={changeTimeout} />
      {timeout.value && outcomesOf(task).length > 0 && (
        <Choice
          label={t.timeoutOutcome}
          options={[["", t.choose], ...outcomeOptions(task)]}
          {...ofSetting(task, "stepwell:timeoutOutcome")}
        />
      )}
    </Part>
  );
}

export function UserTaskParts({ task, isInModeler }: { task: Element; isInModeler: boolean }) {
  const copies = (
    <PeopleBoxes users={ofPeople(task, "stepwell:copyUsers")} roles={ofPeople(task, "stepwell:copyGroups")} />
  );
  const purpose = purposeOf(task);
  if (purpose === "copy") {
    return (
      <>
        <Part title={t.copyTo} isInUse>
          {copies}
        </Part>
        <FormPart node={task} />
      </>
    );
  }
  return (
    <>
      <Part title={t.who} isInUse>
        <AssignmentBoxes task={task} />
        {(purpose !== "fill" || isInModeler) && <VoteBoxes task={task} />}
      </Part>
      <FormPart node={task} />
      <FourEyes task={task} />
      <Times task={task} />
      <Part
        title={t.copies}
        isInUse={people(task, "stepwell:copyUsers").length + people(task, "stepwell:copyGroups").length}
      >
        {copies}
      </Part>
      <Part title={t.answers}>
        {isInModeler && (
          <Tags
            label={t.outcomes}
            description={t.outcomesHint}
            value={outcomesOf(task)}
            onChange={(it) => setOutcomes(task, it)}
          />
        )}
        {isInModeler && (
          <Choice
            label={t.approving}
            options={[["", t.byName], ...outcomeOptions(task)]}
            {...ofSetting(task, "stepwell:approvingOutcome")}
          />
        )}
        <TextBox label={t.variable} {...ofSetting(task, "stepwell:outcomeVariable")} />
        <Flag label={t.straightBack} {...ofFlag(task, "stepwell:straightBack")} />
        <TextBox label={t.priority} placeholder="50" {...ofSetting(task, "camunda:priority")} />
        <TimeBox label={t.followUp} {...ofSetting(task, "camunda:followUpDate")} />
      </Part>
    </>
  );
}
