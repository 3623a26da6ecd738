"""The discipline of test-driven development, decided from what happened to the files and what the tests did."""
