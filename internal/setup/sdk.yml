# Route sdk, the Python SDK 0.2.x (not yet run): save this as a file of your choice, then use
#   DeepSeekHarness(profile="sdk-minimal", patches=("FILE",))
# A patch replaces the row's whole config, so timeoutMs is stated again.
- id: terminal-bash
  config:
    shellPath: $PATH
    shellArgs: $ARGS
    timeoutMs: $TIMEOUT
