import assert from "node:assert/strict";
import { test } from "node:test";
import { isLeap } from "../src/leap.js";

test("of the centuries, every fourth is a leap year", () => {
  assert.deepEqual([1600, 1700, 2100, 2400].map(isLeap), [true, false, false, true]);
});
