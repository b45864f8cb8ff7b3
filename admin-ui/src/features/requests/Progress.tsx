import { Button, Stack, Textarea } from "@mantine/core";
import { useForm } from "@mantine/form";
import { graphql, mutate, useLive } from "@/api";
import { ErrorAlert } from "@/ui/ErrorAlert";
import { Section } from "@/ui/Section";
import { useSubmit } from "@/ui/useSubmit";
import { t } from "./messages";
import { Timeline } from "./Timeline";

const RequestChanged = graphql(`
  subscription RequestChanged($id: ID!) {
    instanceChanged(id: $id) {
      id
    }
  }
`);

const AddComment = graphql(`
  mutation AddComment($input: AddCommentInput!) {
    addComment(input: $input) {
      id
    }
  }
`);

/** A request's timeline and comments. It keeps the page that shows it up to date. */
export function Progress({ instanceId: id }: { instanceId: string }) {
  useLive(RequestChanged, { id });
  const form = useForm({ initialValues: { text: "" } });
  const { onSubmit, isBusy, error } = useSubmit(form, ({ text }) =>
    mutate(AddComment, { input: { id, text } }).then(form.reset),
  );
  return (
    <Section title={t.progress}>
      <Timeline instanceId={id} />
      <form onSubmit={onSubmit} className="screen-only">
        <Stack gap="xs" mt="lg">
          <Textarea aria-label={t.addComment} placeholder={t.addComment} autosize {...form.getInputProps("text")} />
          <ErrorAlert error={error} />
          {form.values.text.trim() && (
            <Button type="submit" size="xs" ml="auto" loading={isBusy}>
              {t.post}
            </Button>
          )}
        </Stack>
      </form>
    </Section>
  );
}
