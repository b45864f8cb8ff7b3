import { Alert, Button } from "@mantine/core";
import { IconAlertCircle } from "@tabler/icons-react";
import { words } from "./words";

/** The server's messages begin in lower case, to fit behind a field's name. */
export function sentence(text: string) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function describeError(error: unknown) {
  return sentence(error instanceof Error ? error.message : String(error));
}

/** Shows nothing while there is no error. */
export function ErrorAlert({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  if (!error) return null;
  return (
    <Alert color="red" icon={<IconAlertCircle />} styles={{ message: { whiteSpace: "pre-line" } }}>
      {describeError(error)}
      {onRetry && (
        <Button variant="default" size="xs" display="block" mt="xs" onClick={onRetry}>
          {words.retry}
        </Button>
      )}
    </Alert>
  );
}
