# Route web-0.2, the web app of dsh 0.2.x (not yet run): add this to
#   $DSH_HOME/profiles/web/cordis.patch.yml
# and choose the preset dshell. Add your other tools to its plugins.
- insert:
    - id: preset-dshell
      name: '@deepseek-ai/dsh-agent-preset'
      config:
        id: dshell
        name: dshell
        plugins:
          - id: persistent-shell
            name: cordis:group
            group: true
            isolate:
              terminals: true
            config:
              - id: pty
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
