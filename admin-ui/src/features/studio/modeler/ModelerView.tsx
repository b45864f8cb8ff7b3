// The diagram, with its findings, its colours and the player of counterexamples.

import "bpmn-js/dist/assets/bpmn-font/css/bpmn.css";
import { ActionIcon, ColorSwatch, Group } from "@mantine/core";
import { IconMaximize, IconMinus, IconPlus } from "@tabler/icons-react";
import { useEffect, useRef, useState } from "react";
import { THEMED } from "@/diagram/theme";
import { messages } from "@/language";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { useWorkbench } from "../draft/workbench";
import type { Finding, Marks } from "../proof/findings";
import { Board } from "./board";
import classes from "./modeler.module.css";
import { Player } from "./Player";

const ZOOM_STEP = 1.25;

const t = messages({
  diagram: ["Diagram", "流程图"],
  zoomIn: ["Zoom in", "放大"],
  zoomOut: ["Zoom out", "缩小"],
  fit: ["Show everything", "显示全部"],
  plain: ["No colour", "无颜色"],
  blue: ["Blue", "蓝色"],
  green: ["Green", "绿色"],
  yellow: ["Yellow", "黄色"],
  red: ["Red", "红色"],
});

const COLOURS = {
  plain: { fill: undefined, stroke: undefined },
  blue: { fill: "#d0ebff", stroke: "#1864ab" },
  green: { fill: "#d3f9d8", stroke: "#237032" },
  yellow: { fill: "#fff3bf", stroke: "#8a5a00" },
  red: { fill: "#ffe3e3", stroke: "#b02525" },
};

interface Props {
  findings: Finding[];
  marks?: Marks;
  /** A new object for each time that a finding is to be shown. */
  focus?: { finding: Finding; isPlayed: boolean };
  onPlayed: () => void;
}

export default function ModelerView({ findings, marks, focus, onPlayed }: Props) {
  const bench = useWorkbench();
  const container = useRef<HTMLDivElement>(null);
  const [shown, setShown] = useState<{ board: Board; error?: unknown }>();
  const board = shown?.board;

  useEffect(() => {
    const board: Board = new Board(container.current!, bench, (error) => setShown({ board, error }));
    const resizing = new ResizeObserver(() => board.canvas.resized());
    resizing.observe(container.current!);
    return () => {
      resizing.disconnect();
      board.destroy();
    };
  }, [bench]);
  useEffect(() => shown?.board.decorate(findings, marks), [shown, findings, marks]);
  useEffect(
    () => void (focus && !focus.isPlayed && board?.reveal(bench.find(focus.finding.elementId))),
    [bench, board, focus],
  );

  const buttons = [
    [t.zoomOut, IconMinus, () => board?.zoom(1 / ZOOM_STEP)],
    [t.zoomIn, IconPlus, () => board?.zoom(ZOOM_STEP)],
    [t.fit, IconMaximize, () => board?.fit()],
  ] as const;
  return (
    <section className={`${THEMED} ${classes.modeler}`} aria-label={t.diagram}>
      <ErrorAlert error={shown?.error} />
      <div ref={container} className={classes.canvas} />
      <Group gap={4} className={classes.tools}>
        {bench.selected &&
          Object.entries(COLOURS).map(([name, colours]) => {
            const label = t[name as keyof typeof COLOURS];
            return (
              <ColorSwatch
                key={name}
                component="button"
                size={20}
                mx={2}
                color={colours.fill ?? "var(--diagram-fill)"}
                aria-label={label}
                title={label}
                onClick={() => board?.colour(colours)}
              />
            );
          })}
        {buttons.map(([label, Icon, onClick]) => (
          <ActionIcon key={label} variant="subtle" color="gray" aria-label={label} title={label} onClick={onClick}>
            <Icon size={17} />
          </ActionIcon>
        ))}
      </Group>
      {board && focus?.isPlayed && (
        <Player key={focus.finding.message} board={board} finding={focus.finding} onClose={onPlayed} />
      )}
    </section>
  );
}
