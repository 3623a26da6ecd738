import assert from "node:assert/strict";
import { test } from "node:test";
import { isLeap } from "../src/leap.js";

test("every fourth year is a leap year", () => {
  assert.equal(isLeap(2024), true);
  assert.equal(isLeap(2025), false);
});

test("a century is not", () => {
  assert.equal(isLeap(1900), false);
});
