version: "2"
linters:
  enable: [errorlint, gocritic, misspell, revive, unconvert, unparam, wastedassign]
  settings:
    gocritic:
      # A set of characters is the first argument of Contains, and test tables have odd keys on purpose.
      disabled-checks: [argOrder, mapKey]
    errorlint:
      # System calls return a bare errno.
      comparison: false
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
