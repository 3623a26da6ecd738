"""Text, sentences and YAML as people write them."""
