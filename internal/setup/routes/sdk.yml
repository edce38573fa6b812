# Route sdk, the Python SDK 0.2.x: save this as a file of your choice, then use
#   DeepSeekHarness(profile="sdk-minimal", patches=("FILE",), dsh_home="FOLDER")
# DSH_HOME can stand in for dsh_home. This profile has no sandbox, so it needs no lender.
- id: terminal-bash
  config:
    include backend
- id: persistent-bash
  config:
    include tool
