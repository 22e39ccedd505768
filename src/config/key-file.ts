import { randomBytes } from 'node:crypto'
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { parseEnv } from 'node:util'
import { HookwellError } from '../errors.js'

export const generateKey = () => randomBytes(32).toString('hex')

export const keyFileOf = (database: string) => `${database}.keys`

const VARIABLES = { apiKey: 'HOOKWELL_API_KEY', encryptionKey: 'HOOKWELL_ENCRYPTION_KEY' }

/** The keys that are kept beside a SQLite file, which are generated on first use. */
export function keysFromFile(database: string, setting: keyof typeof VARIABLES): string[] {
  const path = keyFileOf(database)
  if (!existsSync(path)) create(path)
  const variables = parseEnv(new TextDecoder().decode(readFileSync(path))) as Record<
    string,
    string | undefined
  >
  const keys = (variables[VARIABLES[setting]] ?? '').split(',').map((key) => key.trim())
  if (keys.every((key) => key.length >= 32)) return keys
  throw new HookwellError(
    'invalid_config',
    `${path} needs a line ${VARIABLES[setting]}=<32 characters or more>`,
  )
}

/** Written aside and then linked, so that processes that start together agree on one whole file. */
function create(path: string): void {
  const draft = `${path}.${randomBytes(6).toString('hex')}`
  const lines = Object.values(VARIABLES).map((name) => `${name}=${generateKey()}\n`)
  try {
    writeFileSync(draft, lines.join(''), { mode: 0o600, flush: true })
    linkSync(draft, path)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error
  } finally {
    rmSync(draft, { force: true })
  }
}
