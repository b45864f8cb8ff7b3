import { Anchor } from "@mantine/core";
import { Link, useLocation } from "react-router";
import { t } from "./messages";

export function BackToSignIn() {
  return (
    <Anchor component={Link} to={{ pathname: "/", search: useLocation().search }} size="sm" ta="center">
      {t.backToSignIn}
    </Anchor>
  );
}
