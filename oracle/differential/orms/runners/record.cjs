// Calls each function that `main` exports, and prints the statements that the database was given during each.
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const log = [];

function isInstalled(name) {
  return fs.existsSync(path.join(process.env.NODE_PATH, name));
}

// Serves PGlite on a socket in a folder of its own, which `pg` finds through the environment.
async function servePostgres(folder) {
  const { PGlite } = require("@electric-sql/pglite");
  const { PGLiteSocketServer } = require("@electric-sql/pglite-socket");
  const db = await PGlite.create();
  await new PGLiteSocketServer({ db, path: path.join(folder, ".s.PGSQL.5432"), maxConnections: 20 }).start();
  Object.assign(process.env, { PGHOST: folder, PGPORT: "5432", PGUSER: "postgres", PGDATABASE: "postgres" });
  const from = path.join(process.env.NODE_PATH, "pg-promise"); // which pins a copy of its own
  const client = require(require.resolve("pg", { paths: [from] })).Client.prototype;
  const query = client.query;
  client.query = function (statement, ...rest) {
    log.push(statement.text ?? statement);
    return query.call(this, statement, ...rest);
  };
  const schema = fs.existsSync("schema.sql") ? fs.readFileSync("schema.sql", "utf8") : "";
  return () => db.exec(`drop schema public cascade; create schema public; ${schema}`);
}

// No server: every collection notes what is asked of it, and answers with the document that `setup` exports.
function replaceMongo() {
  const { Collection, MongoClient } = isInstalled("mongoose") ? require("mongoose").mongo : require("mongodb");
  const stored = () => ({ ...require(path.resolve("setup")).stored });
  const cursor = () => ({ toArray: async () => [stored()] });
  const changed = async () => ({ acknowledged: true, matchedCount: 1, modifiedCount: 1, insertedIds: {} });
  const replace = (names, accesses, answer) => {
    for (const name of names.split(" ")) {
      Collection.prototype[name] = function (first) {
        log.push(...accesses.map((access) => [this.collectionName, access]));
        if (name === "aggregate") logStages(first);
        return answer();
      };
    }
  };
  MongoClient.prototype.connect = async function () {
    return this;
  };
  replace("find aggregate", ["read"], cursor);
  replace("findOne countDocuments estimatedDocumentCount distinct", ["read"], async () => stored());
  replace("findOneAndUpdate findOneAndDelete findOneAndReplace", ["read", "write"], async () => stored());
  replace("insertOne insertMany updateOne updateMany replaceOne deleteOne deleteMany bulkWrite", ["write"], changed);
}

function logStages(pipeline = []) {
  for (const { $lookup, $unionWith, $out } of pipeline) {
    if ($lookup) log.push([$lookup.from, "read"]);
    if ($unionWith) log.push([$unionWith.coll ?? $unionWith, "read"]);
    if ($out) log.push([$out, "write"]);
    logStages($lookup?.pipeline);
  }
}

async function record(folder) {
  const reset = isInstalled("mongodb") ? replaceMongo() : await servePostgres(folder);
  require("tsx/cjs");
  const setup = fs.readdirSync(".").some((name) => name.startsWith("setup.")) ? require(path.resolve("setup")) : {};
  const logged = {};
  for (const [name, probe] of Object.entries(require(path.resolve("main")))) {
    await reset?.();
    const given = await setup.prepare?.();
    log.length = 0;
    await probe(given);
    logged[name] = [...log];
  }
  return logged;
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "seamline-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));
record(folder).then(
  (logged) => process.stdout.write(`\n${JSON.stringify(logged)}\n`, () => process.exit(0)),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
