// Jest's results processor.
"use strict";

module.exports = (results) => {
  const log = globalThis[Symbol.for("runlog")];
  for (const { testFilePath: file, testResults: tests, testExecError: error } of results.testResults) {
    if (error) log.load(file, `${error.name ?? "Error"}: ${error.message}`);
    for (const test of tests) {
      const state = ["passed", "failed"].includes(test.status) ? test.status : "skipped";
      const matcher = test.failureDetails?.[0]?.matcherResult;
      const [text, stack] = matcher ? [`AssertionError: ${matcher.message}`] : [test.failureMessages[0], test.failureMessages[0]];
      log.case(file, [...test.ancestorTitles, test.title], state, test.location?.line, text, stack);
    }
  }
  log.complete = !results.wasInterrupted;
  return results;
};
