import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { eventually } from './callers.js'
import { freePort } from './postgres-cluster.js'

/** The program's path. Tests that need it are skipped where it is not installed. */
export const tinyproxy = (process.env.PATH ?? '')
  .split(delimiter)
  .map((folder) => join(folder, 'tinyproxy'))
  .find(existsSync)

/**
 * Runs Tinyproxy on loopback until the test ends. `url` includes the credentials, if any. With `onlyPort`,
 * it refuses to connect to other ports. `connects()` gives the `host:port` of each CONNECT so far.
 */
export async function startProxy({ username, password, onlyPort } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'hookwell-proxy-'))
  const [settingsPath, logPath] = [join(folder, 'settings'), join(folder, 'log')]
  const port = await freePort()
  const settings = [
    'Listen 127.0.0.1',
    `Port ${port}`,
    `LogFile "${logPath}"`,
    'LogLevel Info',
    username && `BasicAuth ${username} ${password}`,
    onlyPort && `ConnectPort ${onlyPort}`,
  ]
  writeFileSync(settingsPath, `${settings.filter(Boolean).join('\n')}\n`)
  const child = spawn(tinyproxy, ['-d', '-c', settingsPath], { stdio: 'ignore' })
  const exited = once(child, 'exit')
  async function stop() {
    child.kill('SIGKILL')
    await exited
  }
  onTestFinished(async () => {
    await stop()
    rmSync(folder, { recursive: true })
  })
  const log = () => (existsSync(logPath) ? readFileSync(logPath, 'utf8') : '')
  await eventually(log).toContain('Accepting connections')
  return {
    url: `http://${username ? `${username}:${password}@` : ''}127.0.0.1:${port}`,
    port,
    connects: () => [...log().matchAll(/: CONNECT (\S+) HTTP/g)].map(([, target]) => target),
    stop,
  }
}

/** A proxy that connects to nothing, and gives every CONNECT this answer. `targets` lists what was asked for. */
export async function startRefusingProxy(status, headers = {}) {
  const targets = []
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`)
  const server = createServer().on('connect', (request, socket) => {
    targets.push(request.url)
    socket.on('error', () => {}).resume()
    socket.end(`HTTP/1.1 ${status} from proxy.internal\r\n${lines.join('')}\r\n`)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return { targets, url: `http://127.0.0.1:${server.address().port}` }
}
