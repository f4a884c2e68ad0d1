// Prints an OpenAPI document with one operation for each schema that schemas.mjs exports.
// With Joi and Yup, a key counts as required if the library complains of it in an empty object.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(pathToFileURL("schemas.mjs"));

function described(keys, missing, inner) {
  const properties = Object.fromEntries(keys.map((key) => [key, inner(key)]));
  return { properties, required: missing };
}

function fromJoi(schema) {
  if (schema.type === "array") return { items: schema.$_terms.items.map(fromJoi)[0] };
  if (schema.type !== "object") return {};
  const keys = Object.keys(schema.describe().keys ?? {});
  const faults = schema.validate({}, { abortEarly: false }).error?.details ?? [];
  return described(keys, faults.map((fault) => fault.path[0]), (key) => fromJoi(schema.extract(key)));
}

function fromYup(schema) {
  if (schema.type === "array") return { items: schema.innerType && fromYup(schema.innerType) };
  if (schema.type !== "object") return {};
  let missing = [];
  try {
    schema.validateSync({}, { abortEarly: false });
  } catch (error) {
    missing = error.inner.map((fault) => fault.path);
  }
  return described(Object.keys(schema.fields ?? {}), missing, (key) => fromYup(schema.fields[key]));
}

function fromAny(schema) {
  if (require("joi").isSchema(schema)) return fromJoi(schema);
  if (schema.__isYupSchema__) return fromYup(schema);
  if (schema._zod) return require("zod").toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  if (schema.kind !== "schema") return schema; // TypeBox's are JSON Schema
  return require("@valibot/to-json-schema").toJsonSchema(schema, { errorMode: "ignore", typeMode: "input" });
}

const paths = {};
for (const [name, exported] of Object.entries(await import(pathToFileURL("schemas.mjs")))) {
  const content = { "application/json": { schema: fromAny(exported) } };
  paths[`/${name}`] = { post: { requestBody: { content }, responses: {} } };
}
console.log(JSON.stringify({ paths }));
