// Steps on a line: those that a request has taken, or will take.

import type { ReactNode } from "react";
import classes from "./Steps.module.css";

export function Steps({ children }: { children: ReactNode }) {
  return <ol className={classes.steps}>{children}</ol>;
}

interface Props {
  marker: ReactNode;
  title: ReactNode;
  tag?: ReactNode;
  detail?: ReactNode;
  /** Someone's own words. */
  quote?: string;
}

export const MARKER_SIZE = 28;

export function Step({ marker, title, tag, detail, quote }: Props) {
  return (
    <li className={classes.step}>
      {marker}
      <div className={classes.body}>
        <div className={classes.heading}>
          <strong>{title}</strong> {tag}
        </div>
        {detail && <div className={classes.detail}>{detail}</div>}
        {quote && <blockquote className={classes.quote}>{quote}</blockquote>}
      </div>
    </li>
  );
}

export function Marker({ tone, children }: { tone: string; children: ReactNode }) {
  return (
    <span className={classes.marker} data-tone={tone} aria-hidden>
      {children}
    </span>
  );
}
