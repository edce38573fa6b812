timeoutMs: $TIMEOUT
maxOutputChars: $MAX_OUTPUT
include description
