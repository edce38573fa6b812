# This row runs `dshell lend` outside the sandbox, to let shells inside get new terminals and nothing else.
# It can be removed; then commands have no terminal under Landlock or on macOS.
- id: dshell-lend
  name: >-
    data:text/javascript,
    import { spawn } from 'node:child_process';
    export const name = 'dshell-lend';
    export const apply = (ctx, { dshell }) => { ctx.effect(() => {
    const { HOME, XDG_STATE_HOME } = process.env;
    const lender = spawn(dshell, ['lend'], { env: { HOME, XDG_STATE_HOME }, stdio: ['pipe', 'ignore', 'inherit'] });
    lender.on('error', error => console.error('dshell lend:', error.message)).unref();
    return () => { lender.kill() } }) }
  config:
    dshell: $PATH
