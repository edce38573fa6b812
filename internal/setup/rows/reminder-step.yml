#  4. Put this line in $DSH_HOME/profiles/web/cordis.patch.yml, in place of [] if it has that.
#     Else the harness tells the model to give up at its fifth dshell_wait for a long build.
#       - {id: repeat-tool-reminder, config: {exclude: [bash]}}
