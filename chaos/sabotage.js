import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const ROOT = fileURLToPath(new URL('..', import.meta.url))

/** For each safeguard, the edits to dist/ that take it out: a file, its text and the replacement. */
const PATCHES = {
  'lease-check': [
    ['store/operations/outcomes.js', 'leader?.lease === outcome.lease', 'leader !== undefined'],
    ['store/postgres/migrations/001/exchange.js', ' and lease = success.lease', ''],
  ],
  recovery: [['delivery/dispatcher.js', 'await this.context.store.recoverExpiredLeases()', '[]']],
}

export const SAFEGUARDS = Object.keys(PATCHES)

/** A temporary copy of the build without one safeguard, to show that the run notices. */
export function sabotagedBuild(safeguard) {
  const patched = PATCHES[safeguard].map(([file, text, replacement]) => {
    const parts = readFileSync(join(ROOT, 'dist', file), 'utf8').split(text)
    if (parts.length !== 2)
      throw new Error(`dist/${file} no longer holds "${text}" exactly once. Update chaos/sabotage.js.`)
    return [file, parts.join(replacement)]
  })
  const folder = mkdtempSync(join(tmpdir(), 'hookwell-chaos-'))
  for (const name of ['dist', 'package.json'])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true })
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'))
  for (const [file, source] of patched) writeFileSync(join(folder, 'dist', file), source)
  return {
    cli: join(folder, 'dist/cli/main.js'),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  }
}
