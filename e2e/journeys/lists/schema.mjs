// Every list of the API with its filters and fields, found in the schema so that none can be left out.

const TYPE = "kind name ofType { kind name ofType { kind name ofType { kind name } } }";
const INPUT = `name defaultValue type { ${TYPE} }`;
const MEMBERS = `fields { name type { ${TYPE} } args { ${INPUT} } } inputFields { ${INPUT} } enumValues { name }`;
const NESTED_PAGE = 3;

const spelt = ({ kind, name, ofType }) => name ?? (kind === "LIST" ? `[${spelt(ofType)}]` : `${spelt(ofType)}!`);
const innermost = (type) => (type.ofType ? innermost(type.ofType) : type);
const isPaged = ({ args }) => args.some(({ name }) => name === "first");
const isNeeded = ({ type, defaultValue }) => type.kind === "NON_NULL" && defaultValue === null;

export class Schema {
  static async of(client) {
    const { types } = await client.query(`{ __schema { types { kind name ${MEMBERS} } } }`);
    return Object.assign(new Schema(), { types: new Map(types.map((type) => [type.name, type])) });
  }

  #typeOf({ type }) {
    return this.types.get(innermost(type).name);
  }

  #field(type, name) {
    return type.fields?.find((field) => field.name === name);
  }

  #itemOf(list) {
    return this.#typeOf(this.#field(this.#typeOf(list), "nodes"));
  }

  get lists() {
    return this.types.get("Query").fields.filter(isPaged);
  }

  isCounted(list) {
    return Boolean(this.#field(this.#typeOf(list), "totalCount"));
  }

  /** The text of a request that passes the arguments which are given. */
  request(list, given, select) {
    const used = list.args.filter(({ name }) => name in given);
    const all = (spell) => `(${used.map(spell).join(", ")})`;
    const field = `${list.name}${all(({ name }) => `${name}: $${name}`)}`;
    return `query${all(({ name, type }) => `$${name}: ${spelt(type)}`)} { ${field} { ${select} } }`;
  }

  /** Every field of a list's items, and of what lies within them. A type with a list of its own is left to that. */
  everything(list) {
    const listed = this.lists.map((each) => this.#itemOf(each));
    const select = (type, above) => {
      const fields = type.fields.filter(({ args }) => !args.some(isNeeded));
      const selected = fields.map((field) => {
        const [inner, name] = [this.#typeOf(field), field.name + (isPaged(field) ? `(first: ${NESTED_PAGE})` : "")];
        if (inner.kind !== "OBJECT") return name;
        return `${name} { ${listed.includes(inner) || above.includes(inner) ? "__typename" : select(inner, [...above, inner])} }`;
      });
      return selected.join(" ");
    };
    return `nodes { ${select(this.#itemOf(list), [])} }`;
  }

  /**
   * The list's optional arguments and filters, one at a time, each as its name and the arguments.
   * `known` gives values by name. Any other text matches nothing, which is what makes a scan go to its end.
   */
  filters(list, known) {
    const tried = (input, wrap) => {
      const type = this.#typeOf(input);
      if (input.name === "filter") return type.inputFields.flatMap((field) => tried(field, (filter) => ({ filter })));
      const usual = {
        Boolean: [true],
        DateTime: ["2001-01-01T00:00:00Z", "2099-01-01T00:00:00Z"],
        String: ["nothing"],
      };
      const values = [
        ...(known[input.name] ?? []),
        ...(type.enumValues?.map(({ name }) => name) ?? usual[type.name] ?? []),
      ];
      if (values.length === 0) throw new Error(`give a value for ${list.name}(${input.name})`);
      return values.map((value) => {
        const together = value.with ? value.with : { [input.name]: value };
        return [
          Object.entries(together)
            .map(([name, it]) => `${name}: ${JSON.stringify(it)}`)
            .join(", "),
          wrap(together),
        ];
      });
    };
    const optional = list.args.filter((arg) => !isNeeded(arg) && !["first", "after"].includes(arg.name));
    return [["", {}], ...optional.flatMap((arg) => tried(arg, (given) => given))];
  }
}
