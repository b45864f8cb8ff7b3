import type { ComponentProps } from "react";
import type { Data } from "@/api";
import { Empty } from "./Empty";
import { Loaded } from "./Loaded";
import { Page } from "./Page";

type Props = Pick<ComponentProps<typeof Page>, "title" | "back"> & {
  result: Data<unknown>;
  text: string;
  hint?: string;
};

/** The page of a thing that is still loading, could not be loaded, or does not exist. */
export function Missing({ result, text, hint, ...page }: Props) {
  return (
    <Page {...page}>
      <Loaded result={result}>{() => <Empty title={text} hint={hint} />}</Loaded>
    </Page>
  );
}
