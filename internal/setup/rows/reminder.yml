# Else the harness tells the model to give up at its fifth dshell_wait for a long build.
- id: repeat-tool-reminder
  config:
    exclude: [bash]
