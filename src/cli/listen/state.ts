import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { HookwellError } from '../../errors.js'
import { parseJson } from '../../signatures/request.js'

interface Saved {
  secret: string
  /** The server's feed has been dealt with up to here. */
  cursor?: string
  /** The events after the cursor that have been forwarded already. */
  forwarded: string[]
  /** Tells the source that the cursor belongs to from a later one of the same name. */
  sourceCreatedAt?: string
}

export interface State {
  readonly path: string
  readonly current: Saved
  save(changes: Partial<Saved>): void
}

/** One file for each server, source and target. `newSecret` is used only if there is none yet. */
export function openState(
  folder: string,
  identity: { server: string; source: string; target: URL },
  newSecret: string,
): State {
  const digest = createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 16)
  const path = join(folder, `listen-${digest}.json`)
  const isNew = !existsSync(path)
  const current = isNew ? { secret: newSecret, forwarded: [] } : read(path)

  /** Written aside and then renamed, so that a kill leaves the old state or the new. */
  function save(changes: Partial<Saved>): void {
    const draft = `${path}.${process.pid}`
    const text = JSON.stringify({ ...identity, ...Object.assign(current, changes) }, null, 2)
    // The folder ignores itself, which keeps the secret out of the user's repository.
    if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, '.gitignore'), '*\n')
    writeFileSync(draft, text, { mode: 0o600, flush: true })
    renameSync(draft, path)
  }

  if (isNew) save({})
  return { path, current, save }
}

function read(path: string): Saved {
  const saved = parseJson(readFileSync(path, 'utf8')) as Partial<Saved> | null | undefined
  if (typeof saved?.secret === 'string' && Array.isArray(saved.forwarded)) return saved as Saved
  throw new HookwellError(
    'invalid_config',
    `${path} is damaged. Delete it to start from now, with a new secret.`,
  )
}
