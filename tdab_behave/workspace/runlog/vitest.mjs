// Vitest's reporter.
const log = globalThis[Symbol.for("runlog")];
const described = (task) => task.result?.errors?.map((error) => `${error.name}: ${error.message}`)[0];

function report(file, names, task, inherited) {
  const error = described(task) ?? inherited;
  if (task.tasks) return task.tasks.forEach((each) => report(file, [...names, each.name], each, error));
  const state = task.result?.state === "pass" ? "passed" : error ? "failed" : "skipped";
  log.case(file, names, state, task.location?.line, state === "failed" ? error : undefined, task.result?.errors?.[0]?.stack);
}

export default class {
  onInit(vitest) {
    for (const each of [vitest, ...(vitest.projects ?? [])]) each.config.includeTaskLocation = true;
  }

  // Vitest 3 and later.
  onTestRunEnd(modules, errors) {
    this.onFinished(modules.map((module) => module.task), errors);
  }

  onFinished(files = [], errors = []) {
    if (this.done) return;
    this.done = true;
    for (const file of files) {
      const error = described(file);
      if (error && !file.tasks.length && !error.includes("No test suite found")) log.load(file.filepath, error);
      report(file.filepath, [], file);
    }
    log.complete = errors.length === 0;
  }
}
