// A model's diagram, with what is known about its steps laid over it. The viewer is loaded when one is first shown.

import { ActionIcon, Box, Center, Loader, Text } from "@mantine/core";
import { useElementSize, useMergedRef } from "@mantine/hooks";
import { IconFocusCentered, IconMinus, IconPlus } from "@tabler/icons-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { messages } from "@/language";
import type { Drawing } from "./drawing";
import { onlyProcess } from "./steps";

const t = messages({
  zoomIn: ["Zoom in", "放大"],
  zoomOut: ["Zoom out", "缩小"],
  fit: ["Show the whole diagram", "显示完整流程图"],
  failed: [(why: string) => `This model cannot be drawn: ${why}`, (why: string) => `无法绘制此模型：${why}`],
});

const ZOOM_STEP = 1.3;
const [MIN_HEIGHT_PIXELS, MAX_HEIGHT_PIXELS] = [220, 560];

export type Mark = "visited" | "active" | "selected" | "added" | "changed" | "removed" | "warning" | "error";

export type Badge = {
  elementId: string;
  /** A number is a count. */
  text: string | number;
  /** What the text means, in words. */
  title: string;
  tone: "info" | "bad" | "warning" | "neutral";
  below?: boolean;
};

export type Decoration = {
  marks?: { elementId: string; mark: Mark }[];
  badges?: Badge[];
  /** From 0, the coolest, to 1. */
  heat?: { elementId: string; share: number }[];
  /** The elements for which a click does something. */
  clickable?: string[];
};

type Props = Decoration & {
  xml: string;
  /** Which of the file's processes to draw. */
  processKey?: string;
  /** What it shows, for those who cannot see it. */
  label: string;
  /** Without one, it is as high as the model needs. */
  height?: number;
  /** The element to open on, if the whole would be too small to read. */
  focus?: string;
  /** Opens on the whole, however small. */
  whole?: boolean;
  /** A click on any element but a collapsed subprocess, which opens. */
  onClick?: (elementId: string) => void;
};

export function Diagram({
  xml,
  processKey,
  label,
  height,
  focus,
  whole,
  onClick,
  marks,
  badges,
  heat,
  clickable,
}: Props) {
  const container = useRef<HTMLDivElement>(null);
  const { ref: measured, ...frame } = useElementSize();
  const [shown, setShown] = useState<{ drawing?: Drawing; failure?: string }>({});
  const { drawing, failure } = shown;
  const click = useEffectEvent((elementId: string) => onClick?.(elementId));
  const open = useEffectEvent(() => (whole ? drawing?.fit() : drawing?.open(focus)));

  useEffect(() => {
    let made: Drawing | undefined;
    let isCurrent = true;
    async function draw() {
      // Labels are wrapped by measuring them, which needs their font.
      const [{ Drawing }] = await Promise.all([import("./drawing"), document.fonts.ready]);
      if (!isCurrent || !container.current) return;
      made = new Drawing(container.current, click);
      await made.show(processKey ? onlyProcess(xml, processKey) : xml);
      if (isCurrent) setShown({ drawing: made });
    }
    draw().catch((error: Error) => isCurrent && setShown({ failure: error.message }));
    return () => {
      isCurrent = false;
      made?.destroy();
      setShown({});
    };
  }, [xml, processKey]);

  useEffect(() => open(), [drawing, frame.width, frame.height]);
  useEffect(() => drawing?.decorate({ marks, badges, heat, clickable }), [drawing, marks, badges, heat, clickable]);

  const controls = [
    { name: t.zoomIn, Icon: IconPlus, act: () => drawing?.zoom(ZOOM_STEP) },
    {
      name: t.zoomOut,
      Icon: IconMinus,
      act: () => drawing?.zoom(1 / ZOOM_STEP),
    },
    { name: t.fit, Icon: IconFocusCentered, act: () => drawing?.fit() },
  ];
  return (
    <Box
      component="figure"
      aria-label={label}
      aria-busy={!drawing && !failure}
      className="diagram-theme"
      pos="relative"
      m={0}
      h={
        height ??
        `clamp(${MIN_HEIGHT_PIXELS}px, ${drawing?.heightAt(frame.width) ?? 0}px, min(${MAX_HEIGHT_PIXELS}px, 90vw))`
      }
      bdrs="md"
      style={{ overflow: "hidden", isolation: "isolate" }}
    >
      <Box ref={useMergedRef(container, measured)} h="100%" />
      {drawing ? (
        <ActionIcon.Group pos="absolute" top={8} right={8}>
          {controls.map(({ name, Icon, act }) => (
            <ActionIcon key={name} variant="default" aria-label={name} title={name} onClick={act}>
              <Icon size={16} />
            </ActionIcon>
          ))}
        </ActionIcon.Group>
      ) : (
        <Center pos="absolute" inset={0} p="md">
          {failure ? <Text c="dimmed">{t.failed(failure)}</Text> : <Loader size="sm" />}
        </Center>
      )}
    </Box>
  );
}
