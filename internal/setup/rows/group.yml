- id: persistent-shell
  name: cordis:group
  group: true
  isolate:
    terminals: true
  config:
    include shell
