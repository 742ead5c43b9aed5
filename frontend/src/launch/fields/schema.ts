/** Reads a JSON Schema, as Pydantic writes it, into the fields of a form. */

export type Kind =
  | "number"
  | "count"
  | "numbers"
  | "boolean"
  | "choice"
  | "text"
  | "tags"
  | "schedule"
  | "object"
  | "json";

export interface Field {
  name: string;
  kind: Kind;
  label: string;
  description?: string;
  nullable?: boolean;
  default?: unknown;
  choices?: unknown[];
  /** The parts of an object or a schedule. */
  fields?: Field[];
}

interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  anyOf?: Schema[];
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
}

const isNumber = (schema?: Schema) => schema?.type === "number" || schema?.type === "integer";

function alternatives(schema: Schema, root: Schema): Schema[] {
  if (schema.$ref)
    return alternatives(root.$defs?.[schema.$ref.split("/").at(-1) ?? ""] ?? {}, root);
  return schema.anyOf?.flatMap((each) => alternatives(each, root)) ?? [schema];
}

function kindOf(options: Schema[], root: Schema): Pick<Field, "kind" | "choices" | "fields"> {
  const [only = {}] = options;
  const schedule = options.find((option) => option.title === "Schedule");
  if (schedule) return { kind: "schedule", fields: fieldsOf(schedule, root) };
  if (options.every((option) => option.type === "integer")) return { kind: "count" };
  if (options.every(isNumber)) return { kind: "number" };
  if (options.length > 1) return { kind: "json" };
  if (only.enum) return { kind: "choice", choices: only.enum };
  if (only.type === "boolean") return { kind: "boolean" };
  if (only.type === "string") return { kind: "text" };
  if (only.type === "array" && isNumber(only.items)) return { kind: "numbers" };
  return { kind: "json" };
}

export function fieldsOf(schema: Schema, root = schema): Field[] {
  return Object.entries(schema.properties ?? {}).map(([name, property]) => {
    const all = alternatives(property, root);
    const options = all.filter((option) => option.type !== "null");
    const nullable = options.length < all.length;
    const { description } = property;
    return {
      name,
      label: name,
      description,
      nullable,
      default: property.default,
      ...kindOf(options, root),
    };
  });
}
