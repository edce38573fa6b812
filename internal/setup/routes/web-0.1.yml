# Route web-0.1, the web app of dsh 0.1.x. DSH_HOME is ~/.dsh unless you set it.
#  1. Copy the preset minimal to $DSH_HOME/.agent-presets/dshell. It is presets/minimal in the package
#     @deepseek-ai/dsh-agent-presets, or in early versions config/agent-presets/minimal in @deepseek-ai/dsh.
#  2. In the copy's agent.cordis.yml, put the rows below in place of the row persistent-shell.
#  3. Put this line in $DSH_HOME/settings.yaml:
#       agent-presets: {default: dshell}
include reminder-step
include group
include lender
