// The processes of the stored databases. Between them they have every kind of wait and record.

import { line } from "../harness/processes.mjs";
import { BALANCES, tableFile } from "../harness/tables.mjs";

const task = (id, settings) => ({ id, type: "userTask", candidateGroups: "desk", ...settings });
const script = (id, text) => ({ id, type: "scriptTask", script: text });
const waiting = (id, trigger) => ({ id, type: "catchEvent", trigger });
const timer = (kind, value) => ({ type: "timer", kind, value });
const path = (...ids) => ids.slice(1).map((to, at) => ({ from: ids[at], to }));
const ALL = [{ type: "all" }];

const FORM = {
  id: "leave",
  type: "default",
  components: [
    { type: "number", key: "days" },
    { type: "datetime", subtype: "date", key: "from" },
    { type: "filepicker", key: "proof" },
  ],
};

const LEAVE = line("leave", [
  { id: "start", type: "startEvent", form: "leave" },
  task("check", { form: "leave", reminders: "R/P1D", dueDate: "5 working days" }),
  task("vote", { candidateGroups: "board", vote: "all", outcomes: ["approved", "rejected"], excludeSteps: ["check"] }),
  script("draw", 'update_row("balances", initiator, #{ days: table_row("balances", initiator).days - days })'),
]);
LEAVE["leave.json"].number = "L-{0000}";

const EVENTS = {
  key: "events",
  nodes: [
    { id: "start", type: "startEvent" },
    { id: "fork", type: "parallelGateway" },
    waiting("someday", timer("duration", "P70Y")),
    waiting("paid", { type: "message", message: "paid" }),
    waiting("opened", { type: "signal", name: "opened" }),
    waiting("ready", { type: "condition", condition: "isReady" }),
    { id: "join", type: "parallelGateway" },
    { id: "end", type: "endEvent" },
  ],
  flows: [
    ...path("start", "fork", "join", "end"),
    ...["someday", "paid", "opened", "ready"].flatMap((id) => path("fork", id, "join")),
  ],
};

const TRIP = line(
  "trip",
  [
    script("book", "booked = true"),
    { id: "pay", type: "callActivity", process: "payment", send: ALL, receive: ALL },
    { id: "regret", type: "throwEvent", throw: { type: "compensation" } },
  ],
  {
    nodes: [
      { id: "undo", type: "boundaryEvent", attachedTo: "book", trigger: { type: "compensation", handler: "unbook" } },
      script("unbook", "booked = false"),
    ],
  },
);

const BOOKING = {
  id: "call",
  type: "httpTask",
  connection: "erp",
  url: "/orders",
  headers: { "X-Key": "${secrets.erpKey}" },
  resultVariable: "answer",
  retries: "R1000/PT2S",
};

const EACH = { count: "20", outputElement: "result", outputCollection: "results" };

export const rental = (name) => line("rental", [task("sign", { name })]);

export const MODELS = {
  ...tableFile(BALANCES),
  "leave.form": FORM,
  ...LEAVE,
  "events.json": EVENTS,
  ...TRIP,
  ...line("payment", [{ id: "charge", type: "serviceTask", topic: "bank" }]),
  ...line("survey", [{ id: "ask", type: "serviceTask", topic: "survey", multiInstance: EACH }]),
  ...line("report", [task("read"), script("measure", "size = text.len(); total = price * 3")]),
  ...line("split", [script("divide", "share = 6 / parts")]),
  ...line("order", [BOOKING]),
  ...line("pause", [waiting("soon", timer("duration", "PT3S"))]),
  ...rental("Old"),
};
