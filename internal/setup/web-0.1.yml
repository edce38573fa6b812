# Route web-0.1, the web app of dsh 0.1.x:
#  1. Copy config/agent-presets/minimal from the @deepseek-ai/dsh package to
#     $DSH_HOME/.agent-presets/dshell. A preset named minimal would be ignored.
#  2. In the copy's agent.cordis.yml, give the row terminal-bash the config below.
#     A cordis.patch.yml aimed at that row does nothing.
#  3. Put this line in $DSH_HOME/settings.yaml:
#       agent-presets: {default: dshell}
    - id: terminal-bash
      name: '@deepseek-ai/dsh-terminal-bash'
      config:
        shellPath: $PATH
        shellArgs: $ARGS
        timeoutMs: $TIMEOUT
