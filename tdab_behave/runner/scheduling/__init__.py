"""Which trials start, and when: side by side, within the caps, until each verdict is in."""
