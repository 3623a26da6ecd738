"""behave's hooks. Scenario and step hooks run in each trial's own process, where `context.workspace` is its folder."""
