// The editor: a header, one of three views, the side panel and the findings.

import { Button, SegmentedControl } from "@mantine/core";
import { useDocumentTitle, useHotkeys } from "@mantine/hooks";
import { IconPlayerPlay, IconRocket } from "@tabler/icons-react";
import { lazy, Suspense, useEffect, useState } from "react";
import { useSearchParams } from "react-router";
import { messages } from "@/language";
import type { Autosave } from "./draft/autosave";
import { useDecisionOutputs } from "./draft/decisions";
import { SaveGuard } from "./draft/SaveGuard";
import { useWorkbench } from "./draft/workbench";
import { Header } from "./Header";
import { Obstacle } from "./model/blocks";
import { Properties } from "./panel/Properties";
import { FindingsBar } from "./proof/FindingList";
import { type Finding, type Marks, useFindings } from "./proof/findings";
import { PublishDialog } from "./publish/PublishDialog";
import { OnlyInModeler } from "./steps/OnlyInModeler";
import { StepActions } from "./steps/StepActions";
import { StepList } from "./steps/StepList";
import classes from "./studio.module.css";

const ModelerView = lazy(() => import("./modeler/ModelerView"));
const FormsView = lazy(() => import("./forms/FormsView"));
const Rehearsal = lazy(() => import("./rehearsal/Rehearsal"));

const t = messages({
  view: ["View", "视图"],
  steps: ["Steps", "步骤"],
  modeler: ["Modeler", "建模器"],
  forms: ["Forms", "表单"],
  settings: ["Settings", "设置"],
  rehearse: ["Rehearse", "演练"],
  rehearsal: ["Rehearsal", "演练"],
  publish: ["Publish", "发布"],
});

const VIEWS = ["steps", "modeler", "forms"] as const;
const NONE: Finding[] = [];

export function Studio({ autosave }: { autosave: Autosave }) {
  const bench = useWorkbench();
  const proof = useFindings(bench);
  const { findings = NONE } = proof;
  const { blocks } = bench;
  const [address, setAddress] = useSearchParams();
  const [firstView] = useState(blocks instanceof Obstacle ? ("modeler" as const) : "steps");
  const view = VIEWS.find((it) => it === address.get("view")) ?? firstView;
  const [focus, setFocus] = useState<{ finding: Finding; isPlayed: boolean; of: unknown }>();
  const [isRehearsing, setRehearsing] = useState(false);
  const [marks, setMarks] = useState<Marks>();
  const [isPublishing, setPublishing] = useState(false);

  useDocumentTitle(`${bench.process.name || bench.key} · Stepwell`);
  useHotkeys([
    ["mod+Z", bench.undo],
    ["mod+shift+Z", bench.redo],
    ["mod+Y", bench.redo],
  ]);
  useDecisionOutputs(bench);
  useEffect(() => autosave.start(), [autosave]);

  function show(next: string) {
    setFocus(undefined);
    setAddress({ view: next }, { replace: true });
  }

  function focusOn(finding: Finding, isPlayed: boolean) {
    if (isPlayed || view === "forms" || blocks instanceof Obstacle) show("modeler");
    setRehearsing(false);
    if (!isPlayed) bench.select(bench.find(finding.elementId));
    setFocus({ finding, isPlayed, of: bench.files });
  }

  function rehearse() {
    if (view === "forms") show(blocks instanceof Obstacle ? "modeler" : "steps");
    setRehearsing(view === "forms" || !isRehearsing);
  }

  const list = blocks instanceof Obstacle || view !== "steps" ? undefined : blocks;
  return (
    <div className={classes.studio}>
      <Header
        autosave={autosave}
        views={
          <SegmentedControl
            aria-label={t.view}
            value={view}
            data={VIEWS.map((value) => ({ value, label: t[value] }))}
            onChange={show}
          />
        }
      >
        <Button
          variant={isRehearsing ? "light" : "default"}
          aria-pressed={isRehearsing}
          leftSection={<IconPlayerPlay size={16} />}
          onClick={rehearse}
        >
          {t.rehearse}
        </Button>
        <Button leftSection={<IconRocket size={16} />} onClick={() => setPublishing(true)}>
          {t.publish}
        </Button>
      </Header>
      <div className={classes.body}>
        <div className={classes.work}>
          <div className={classes.view}>
            {list && <StepList blocks={list} findings={findings} marks={marks} />}
            {view === "steps" && blocks instanceof Obstacle && (
              <OnlyInModeler obstacle={blocks} onOpen={() => (bench.select(blocks.element), show("modeler"))} />
            )}
            <Suspense>
              {view === "modeler" && (
                <ModelerView
                  findings={findings}
                  marks={marks}
                  focus={focus?.of === bench.files ? focus : undefined}
                  onPlayed={() => setFocus(undefined)}
                />
              )}
              {view === "forms" && <FormsView />}
            </Suspense>
          </div>
          <FindingsBar
            {...proof}
            onShow={(finding) => focusOn(finding, false)}
            onPlay={(finding) => focusOn(finding, true)}
          />
        </div>
        {view !== "forms" && (
          <aside
            key={isRehearsing ? undefined : bench.selectedId}
            className={classes.panel}
            aria-label={isRehearsing ? t.rehearsal : t.settings}
          >
            {isRehearsing ? (
              <Suspense>
                <Rehearsal onMarks={setMarks} onClose={() => setRehearsing(false)} />
              </Suspense>
            ) : (
              <Properties
                findings={findings}
                isInModeler={view === "modeler"}
                actions={list && <StepActions blocks={list} />}
              />
            )}
          </aside>
        )}
      </div>
      <SaveGuard autosave={autosave} />
      {isPublishing && <PublishDialog autosave={autosave} onClose={() => setPublishing(false)} />}
    </div>
  );
}
