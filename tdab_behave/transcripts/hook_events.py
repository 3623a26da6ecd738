"""The events that a hook can run on, by Claude Code's names."""

REPORTED = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure"),
    *("PostToolBatch", "SubagentStart", "SubagentStop", "Stop"),
)
"""The events whose hooks are known to show in a transcript."""
EVENTS = (
    *REPORTED,
    *("SessionEnd", "Setup", "UserPromptExpansion", "PermissionDenied", "Notification", "StopFailure", "TaskCreated"),
    *("TaskCompleted", "TeammateIdle", "InstructionsLoaded", "ConfigChange", "CwdChanged", "FileChanged", "PreCompact"),
    *("PostCompact", "WorktreeCreate", "WorktreeRemove", "Elicitation", "ElicitationResult", "MessageDisplay"),
)
