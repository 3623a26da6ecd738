- edit: test/leap.test.js
  old: "2025), false);\n});\n"
  new: |
    2025), false);
    });

    test("a century is not", () => {
      assert.equal(isLeap(1900), false);
    });
- run: node --test
- edit: src/leap.js
  old: year % 4 === 0
  new: year % 4 === 0 && year % 100 !== 0
- run: node --test
- edit: test/leap.test.js
  old: "1900), false);\n});\n"
  new: |
    1900), false);
    });

    test("every fourth century is", () => {
      assert.equal(isLeap(2000), true);
    });
- run: node --test
- edit: src/leap.js
  old: year % 100 !== 0
  new: (year % 100 !== 0 || year % 400 === 0)
- run: node --test
- say: isLeap knows about centuries. All 3 tests pass.
