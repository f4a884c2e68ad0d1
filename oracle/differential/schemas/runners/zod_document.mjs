// Prints an OpenAPI document with one operation for each schema that schemas.mjs exports, as zod describes its input.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const { z } = createRequire(pathToFileURL("schemas.mjs"))("zod");
const paths = {};
for (const [name, exported] of Object.entries(await import(pathToFileURL("schemas.mjs")))) {
  const schema = z.toJSONSchema(exported, { io: "input", unrepresentable: "any" });
  paths[`/${name}`] = { post: { requestBody: { content: { "application/json": { schema } } }, responses: {} } };
}
console.log(JSON.stringify({ paths }));
