"""behave's hooks for this project. It needs none: scenario and step hooks would run in each trial's own process."""
