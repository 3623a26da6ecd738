agent: rehearsal
judge: rehearsal
stagehand: rehearsal
live: false
agents:
  instant:   {type: scripted}
  rehearsal: {type: claude-code, model: scripted}
  codex:     {type: codex, model: scripted}
  gemini:    {type: gemini, model: scripted}
  person:    {type: human}
  opus:      {type: claude-code, model: claude-opus-4-8}
  haiku:     {type: claude-code, model: claude-haiku-4-5}
