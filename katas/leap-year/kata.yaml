test: node --test
tests: ["test/**"]
source: ["src/**"]
