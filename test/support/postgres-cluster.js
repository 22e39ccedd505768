import { execFile, execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { promisify } from 'node:util'

const DEBIAN_ROOT = '/usr/lib/postgresql'

/** The folder with `initdb`: POSTGRES_BIN, else Debian's newest, else one on the PATH. */
export function findPostgres() {
  const debian = existsSync(DEBIAN_ROOT) ? readdirSync(DEBIAN_ROOT).sort((a, b) => b - a) : []
  return [
    process.env.POSTGRES_BIN,
    ...debian.map((version) => join(DEBIAN_ROOT, version, 'bin')),
    ...(process.env.PATH ?? '').split(delimiter),
  ].find((folder) => folder && existsSync(join(folder, 'initdb')))
}

/** Spawn options for a server that refuses to run as root. */
export function unprivileged() {
  if (process.getuid?.() !== 0) return {}
  const id = (flag) => Number(execFileSync('id', [flag, 'postgres']))
  return { uid: id('-u'), gid: id('-g') }
}

/** A temporary folder that such a server may write to. */
export function unprivilegedFolder(prefix) {
  const folder = mkdtempSync(join(tmpdir(), prefix))
  const { uid, gid } = unprivileged()
  if (uid !== undefined) chownSync(folder, uid, gid)
  return folder
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

/** Starts a throwaway cluster on loopback. `settings` are lines for postgresql.conf. */
export async function startPostgres(settings = {}) {
  const bin = findPostgres()
  if (!bin) throw new Error("PostgreSQL is not installed. Install Debian's postgresql, or set POSTGRES_BIN.")
  const folder = unprivilegedFolder('hookwell-postgres-')
  const data = join(folder, 'data')
  const port = await freePort()
  const run = (command, ...args) =>
    promisify(execFile)(join(bin, command), args, { cwd: folder, ...unprivileged() })

  await run(
    'initdb',
    '-D',
    data,
    '-U',
    'postgres',
    '--auth=trust',
    '--encoding=UTF8',
    '--no-locale',
    '--no-sync',
  )
  const all = {
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: '',
    max_connections: 300,
    ...settings,
  }
  for (const [name, value] of Object.entries(all))
    appendFileSync(join(data, 'postgresql.conf'), `${name} = '${value}'\n`)

  const cluster = {
    port,
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    start: () => run('pg_ctl', '-D', data, '-l', join(folder, 'log'), '--wait', 'start'),
    /** `immediate` is a crash, which the next start recovers from. */
    stop: (mode = 'immediate') => run('pg_ctl', '-D', data, '-m', mode, '--wait', 'stop'),
    async destroy() {
      await cluster.stop().catch(() => {})
      rmSync(folder, { recursive: true, force: true })
    },
  }
  await cluster.start()
  return cluster
}
