- id: terminal
  name: '@deepseek-ai/dsh-terminal'
- id: terminal-bash
  name: '@deepseek-ai/dsh-terminal-bash'
  config:
    include backend
- id: persistent-bash
  name: '@deepseek-ai/dsh-tool-bash-persistent'
  config:
    include tool
