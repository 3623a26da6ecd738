"""How the code came about: each change to tests and source, the tests that existed, and the agent's runs of them."""
