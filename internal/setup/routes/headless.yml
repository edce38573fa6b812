# Route headless: save this outside the workspace, where the model cannot edit it, then run
#   dsh --profile headless --patch FILE "the task"
# It replaces the one-shot bash tool. With that go run_in_background, for which dshell has jobs,
# and the model's way of asking to run a command outside the sandbox.
- id: tool-bash
  disabled: true
include reminder
- insert:
    include shell
    include lender
