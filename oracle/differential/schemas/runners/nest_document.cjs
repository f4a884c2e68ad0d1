// Prints the OpenAPI document that Nest's Swagger module generates for `AppModule` in app.ts.
require("reflect-metadata");
const fs = require("node:fs");
const path = require("node:path");
const ts = require("typescript");
const { NestFactory } = require("@nestjs/core");
const { DocumentBuilder, SwaggerModule } = require("@nestjs/swagger");

const compilerOptions = { module: "commonjs", target: "es2021", experimentalDecorators: true, emitDecoratorMetadata: true };
require.extensions[".ts"] = (module, file) =>
  module._compile(ts.transpileModule(fs.readFileSync(file, "utf8"), { compilerOptions }).outputText, file);

NestFactory.create(require(path.resolve("app.ts")).AppModule, { logger: false }).then((app) => {
  console.log(JSON.stringify(SwaggerModule.createDocument(app, new DocumentBuilder().build())));
});
