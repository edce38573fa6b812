shellPath: $PATH
shellArgs: $ARGS
timeoutMs: $TIMEOUT
