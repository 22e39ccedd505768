import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))

/**
 * Runs the built `hookwell serve` with these flags, on a free port unless they name one. Resolves once
 * it listens, and rejects with its output if it exits first. The caller stops it.
 */
export async function spawnServer(flags, { env, nodeArgs = [], cli = CLI, cwd } = {}) {
  const args = Object.entries({ port: 0, ...flags }).map(([name, value]) => `--${name}=${value}`)
  const child = spawn(process.execPath, [...nodeArgs, cli, 'serve', ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const exited = once(child, 'close').then(([code, signal]) => code ?? signal)
  const server = {
    child,
    url: '',
    stdout: [],
    /** The latest lines of standard error. */
    stderr: [],
    /** Resolves with the exit code or signal. */
    exited,
    stop(signal = 'SIGKILL') {
      child.kill(signal)
      return exited
    },
  }
  createInterface({ input: child.stderr }).on(
    'line',
    (line) => server.stderr.push(line) > 2000 && server.stderr.shift(),
  )
  server.url = await new Promise((resolve, reject) => {
    createInterface({ input: child.stdout }).on('line', (line) => {
      server.stdout.push(line)
      const url = /^Hookwell is listening on (\S+)/.exec(line)?.[1]
      if (url) resolve(url)
    })
    exited.then((code) => reject(new Error(`hookwell serve ended with ${code}: ${server.stderr.join('\n')}`)))
  })
  return server
}
