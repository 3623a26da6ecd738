// Logs runs of node --test, Jest and Vitest, as JSON lines, in the folder that RUNLOG_DIR names.
"use strict";
const fs = require("fs");
const path = require("path");

const { RUNLOG_DIR: folder, RUNLOG_ROOT: root, RUNLOG_LINES: lines } = process.env;
const PATIENCE_MS = 30000;

function begin() {
  const name = require("crypto").randomBytes(8).toString("hex");
  const file = fs.openSync(`${folder}/${name}.log`, "a");
  const write = (event, fields) => fs.writeSync(file, JSON.stringify({ event, ...fields }) + "\n");
  const ring = (event) => {
    const ticket = `${folder}/${name}.${event}`;
    try {
      const bell = fs.openSync(`${folder}/bell`, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
      fs.writeFileSync(ticket, "");
      fs.writeSync(bell, `${name}.${event}\n`);
      fs.closeSync(bell);
    } catch {
      return;
    }
    const nothing = new Int32Array(new SharedArrayBuffer(4));
    for (let ms = 0; ms < PATIENCE_MS && fs.existsSync(ticket); ms++) Atomics.wait(nothing, 0, 0, 1);
  };
  const relative = (place) => path.relative(root, place.startsWith("file:") ? require("url").fileURLToPath(place) : place);
  const plain = (text) => require("util").stripVTControlCharacters(String(text)).trim().slice(0, 500);
  const raisedIn = (stack) =>
    [...String(stack).matchAll(/^\s+at (?:.*\()?((?:file:|\/).*?):\d+:\d+/gm)]
      .map((frame) => relative(frame[1]))
      .find((place) => !/^\.\.|node_modules/.test(place));
  const log = {
    complete: false,
    case(place, names, state, line, error, stack, stage) {
      const failure = error && { error: plain(error), raised_in: raisedIn(stack), stage };
      write("case", { file: relative(place), name: names.join("::"), state, line, ...failure });
    },
    load: (place, error) => write("load", { file: relative(place), error: plain(error) }),
  };
  delete process.env.RUNLOG_DIR; // A run that this one starts is not logged.
  write("start", { variables: Object.keys(process.env).filter((each) => each.endsWith("_PROJECT_DIR")) });
  ring("start");
  process.on("exit", () => {
    write("end", { complete: log.complete });
    ring("end");
  });
  return (globalThis[Symbol.for("runlog")] = log);
}

function addArguments(...added) {
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...added);
}

// A second --test-reporter would clash with the user's own, so the events are read as they enter the stream.
function watchNode(log) {
  const { Readable } = require("stream");
  const push = Readable.prototype.push;
  const names = [];
  const hasSubtests = [];
  const printed = {};
  let planned = false;
  log.complete = process.execArgv.includes("--test"); // Given a path that is missing, it ends before any event.
  const finished = (type, { name, nesting, file, line, details, skip, todo }) => {
    const error = details.error;
    const cause = error?.cause?.message === undefined ? error : error.cause;
    const isGroup = details.type === "suite" || hasSubtests[nesting];
    if (nesting === 0 && (!file || path.resolve(name) === file)) {
      // The file itself stands as a test where it has none, or crashed.
      const text = printed[path.resolve(name)] ?? "";
      if (error) log.load(path.resolve(name), text.match(/^\w*Error\b.*/m)?.[0] ?? error.message);
    } else if (isGroup ? error?.failureType === "testCodeFailure" : error?.failureType !== "subtestsFailed") {
      const state = skip !== undefined || todo !== undefined ? "skipped" : type === "test:pass" ? "passed" : "failed";
      const text = state === "failed" ? `${cause?.name}: ${cause?.message}` : undefined;
      const stage = error?.failureType === "hookFailed" ? "setup" : "call";
      log.case(file, [...names.slice(0, nesting), name], state, line, text, cause?.stack, stage);
    }
  };
  Readable.prototype.push = function (event, ...rest) {
    const { type, data } = event ?? {};
    if (type === "test:start") {
      names[data.nesting] = data.name;
      hasSubtests.fill(true)[data.nesting] = false;
    }
    if (type === "test:stderr") printed[path.resolve(data.file)] = (printed[path.resolve(data.file)] ?? "") + `\n${data.message}`;
    if (type === "test:pass" || type === "test:fail") finished(type, data);
    if (String(type).startsWith("test:") && !planned) log.complete = planned = type === "test:plan" && data.nesting === 0 && !data.file;
    return push.call(this, event, ...rest);
  };
  if (lines) process.env.NODE_V8_COVERAGE = lines;
  if (process.env.RUNLOG_PLAN) process.env.RUNLOG_RUNNER = process.pid;
}

// `node FILE` runs the file's tests as well, in its own process.
function importsTheRunner(file) {
  try {
    return /(from|require\()\s*["']node:test["']/.test(fs.readFileSync(file, "utf8"));
  } catch {
    return false;
  }
}

function watchFile(log) {
  watchNode(log);
  let begun = false;
  process.on("newListener", (event) => (begun ||= event === "uncaughtException"));
  process.on("uncaughtExceptionMonitor", (error) => {
    if (begun) return; // The runner lays it at a test's door.
    log.load(process.argv[1], `${error?.name}: ${error?.message}`);
    log.complete = true;
  });
}

function watcher() {
  if (process.execArgv.includes("--test")) return watchNode;
  const named = new Map([["jest", watchJest], ["vitest", watchVitest]]).get(path.parse(process.argv[1] ?? "").name);
  const onlyParses = process.execArgv.some((each) => each === "-c" || each === "--check");
  return named ?? (!onlyParses && importsTheRunner(process.argv[1]) ? watchFile : undefined);
}

// node --test takes a file that exits with 0 for one whose tests have all passed.
function failOnExit() {
  const exit = process.exit;
  process.exit = (code) => {
    const byTheRunner = new Error().stack.split("\n")[2]?.includes("node:internal");
    if (!byTheRunner) fs.writeSync(2, "Error: process.exit was called before the tests had ended\n");
    exit(byTheRunner ? code : 1);
  };
}

function watchJest() {
  addArguments(`--testResultsProcessor=${__dirname}/jest.cjs`, "--testLocationInResults");
  if (lines) addArguments("--coverage", "--coverageReporters=json", `--coverageDirectory=${lines}`, "--collectCoverageFrom=**");
}

function watchVitest() {
  if (!process.argv.some((each) => each.startsWith("--reporter"))) addArguments("--reporter=default");
  addArguments(`--reporter=${__dirname}/vitest.mjs`);
  if (lines) {
    const options = ["enabled", "reporter=json", "reportOnFailure", `reportsDirectory=${lines}`];
    addArguments(...options.map((option) => `--coverage.${option}`));
  }
}

const watch = folder && root && watcher();
const idle = /^(--help|-h|--version|-v|--listTests|--showConfig|--clearCache|--init|list|init|bench)$/;
if (process.env.RUNLOG_RUNNER === String(process.ppid)) failOnExit();
if (watch && !process.argv.slice(2).some((each) => idle.test(each))) {
  try {
    watch(begin());
  } catch {
    // The folder is out of reach, and the run goes on without a log.
  }
}
