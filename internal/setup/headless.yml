# Route headless: save this as a file of your choice, then run
#   dsh --profile headless --patch FILE "the task"
- id: tool-bash
  disabled: true
- insert:
    - id: terminal
      name: '@deepseek-ai/dsh-terminal'
    - id: terminal-bash
      name: '@deepseek-ai/dsh-terminal-bash'
      config:
        shellPath: $PATH
        shellArgs: $ARGS
        timeoutMs: $TIMEOUT
    - id: persistent-bash
      name: '@deepseek-ai/dsh-tool-bash-persistent'
      config:
        timeoutMs: $TIMEOUT
        maxOutputChars: $MAX_OUTPUT
