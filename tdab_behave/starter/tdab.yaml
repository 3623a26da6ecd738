# The profile that plays When. `instant` performs each kata's script itself: a free rehearsal.
# To go live for one run: behave features/ -D agent=opus
agent: instant

agents:
  instant:   {type: scripted}
  # The real Claude Code on a scripted model, which is free too, and runs your hooks.
  rehearsal: {type: claude-code, model: scripted}
  # A real model, through your Claude Code login or ANTHROPIC_API_KEY.
  opus:      {type: claude-code, model: claude-opus-4-8}
  # You, in your own editor.
  person:    {type: human}
