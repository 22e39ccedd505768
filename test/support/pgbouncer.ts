import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { eventually } from './callers.js'
import { runSql } from './databases.js'
import { freePort, unprivileged, unprivilegedFolder } from './postgres-cluster.js'

export const pgbouncer = ['/usr/sbin', ...(process.env.PATH ?? '').split(delimiter)]
  .map((folder) => join(folder, 'pgbouncer'))
  .find(existsSync)

/** Puts PgBouncer in transaction mode before a database until the test ends, and returns its URL. */
export async function throughPgBouncer(db, poolSize) {
  const { hostname, port, username, password, pathname } = new URL(db)
  const folder = unprivilegedFolder('hookwell-pgbouncer-')
  const listenPort = await freePort()
  const login = `user=${decodeURIComponent(username)} ${password && `password=${decodeURIComponent(password)}`}`
  const settings = [
    '[databases]',
    `app = host=${hostname} port=${port || 5432} dbname=${pathname.slice(1)} ${login}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${listenPort}`,
    'unix_socket_dir =',
    'auth_type = any',
    'pool_mode = transaction',
    'server_round_robin = 1',
    `default_pool_size = ${poolSize}`,
  ]
  writeFileSync(join(folder, 'pgbouncer.ini'), `${settings.join('\n')}\n`)
  const child = spawn(pgbouncer, ['pgbouncer.ini'], { cwd: folder, stdio: 'ignore', ...unprivileged() })
  const exited = once(child, 'exit')
  onTestFinished(async () => {
    child.kill('SIGKILL')
    await exited
    rmSync(folder, { recursive: true, force: true })
  })
  const url = `postgres://app@127.0.0.1:${listenPort}/app`
  await eventually(() => runSql(url, 'select 1')).toHaveLength(1)
  return url
}
