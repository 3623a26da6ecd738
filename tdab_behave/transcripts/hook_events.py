"""The events that a hook can run on, by Claude Code's names."""

EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure"),
    *("PostToolBatch", "SubagentStart", "SubagentStop", "Stop"),
    *("SessionEnd", "Setup", "UserPromptExpansion", "PermissionDenied", "Notification", "StopFailure", "TaskCreated"),
    *("TaskCompleted", "TeammateIdle", "InstructionsLoaded", "ConfigChange", "CwdChanged", "FileChanged", "PreCompact"),
    *("PostCompact", "WorktreeCreate", "WorktreeRemove", "Elicitation", "ElicitationResult", "MessageDisplay"),
)
