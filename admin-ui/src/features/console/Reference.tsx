// The schema's types and fields, with their descriptions.

import { Anchor, Code, Select, Text } from "@mantine/core";
import {
  type GraphQLArgument,
  type GraphQLNamedType,
  type GraphQLSchema,
  type GraphQLType,
  getNamedType,
  isEnumType,
} from "graphql";
import { useState } from "react";
import { messages } from "@/language";
import { Rows } from "@/ui/Rows";
import { Section } from "@/ui/Section";

const t = messages({
  title: ["Reference", "参考"],
  type: ["Type", "类型"],
  field: ["Field", "字段"],
  meaning: ["Meaning", "说明"],
});

type Member = { name: string; description?: string | null; type?: GraphQLType; args?: readonly GraphQLArgument[] };

function membersOf(type?: GraphQLNamedType | null): readonly Member[] {
  if (isEnumType(type)) return type.getValues();
  return type && "getFields" in type ? Object.values<Member>(type.getFields()) : [];
}

export function Reference({ schema }: { schema: GraphQLSchema }) {
  const [name, setName] = useState("Query");
  const type = schema.getType(name);
  const names = Object.keys(schema.getTypeMap()).filter((each) => !each.startsWith("__"));
  const linkTo = (target: GraphQLType) => (
    <Anchor component="button" inherit onClick={() => setName(getNamedType(target).name)}>
      {String(target)}
    </Anchor>
  );
  const signature = ({ name, args = [], type }: Member) => (
    <Code bg="none" p={0} style={{ overflowWrap: "anywhere" }}>
      <b>{name}</b>
      {args.map((argument, index) => (
        <span key={argument.name}>
          {index === 0 ? "(" : ", "}
          {argument.name}: {linkTo(argument.type)}
          {index === args.length - 1 && ")"}
        </span>
      ))}
      {type && <>: {linkTo(type)}</>}
    </Code>
  );
  return (
    <Section
      title={t.title}
      actions={
        <Select
          aria-label={t.type}
          data={names}
          value={name}
          searchable
          onChange={(chosen) => chosen && setName(chosen)}
        />
      }
    >
      <Text size="sm" c="dimmed">
        {type?.description}
      </Text>
      <Rows
        key={name}
        items={membersOf(type)}
        columns={[
          { title: t.field, cell: signature },
          { title: t.meaning, cell: (member) => member.description },
        ]}
      />
    </Section>
  );
}
