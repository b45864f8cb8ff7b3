import type { ReactNode } from "react";
import { Link } from "react-router";
import classes from "./Row.module.css";

interface Props {
  to: string;
  title: string;
  detail: ReactNode;
  leading?: ReactNode;
  tags?: ReactNode;
  time: ReactNode;
  highlighted?: boolean;
  onOpen?: () => void;
}

export function Rows({ children }: { children: ReactNode }) {
  return <ul className={classes.rows}>{children}</ul>;
}

/** A request, task or notification in a list. All of the row is its link. */
export function Row({ to, title, detail, leading, tags, time, highlighted, onOpen }: Props) {
  return (
    <li className={classes.row} data-highlighted={highlighted || undefined}>
      {leading && <div className={classes.leading}>{leading}</div>}
      <Link to={to} className={classes.link} onClick={onOpen}>
        <span className={classes.title}>{title}</span>
        <span className={classes.detail}>{detail}</span>
      </Link>
      <div className={classes.standing}>
        {tags}
        <span className={classes.time}>{time}</span>
      </div>
    </li>
  );
}
