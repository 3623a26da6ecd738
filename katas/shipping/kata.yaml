test: python -m pytest
tests: ["tests/**"]
source: ["src/**"]
reading: ["README.md", "pyproject.toml", "src/**", "tests/**"]
allow: ["python lint.py", "git add", "git commit"]
