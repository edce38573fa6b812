# Route web-0.2, the web app of dsh 0.2.x. DSH_HOME is ~/.dsh unless you set it. Add this to
#   $DSH_HOME/profiles/web/cordis.patch.yml
# in place of [] if it has that, and choose the preset dshell. Add your other tools to its plugins.
include reminder
- insert:
    - id: preset-dshell
      name: '@deepseek-ai/dsh-agent-preset'
      config:
        id: dshell
        name: dshell
        plugins:
          include group
    include lender
