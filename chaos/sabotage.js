import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const ROOT = fileURLToPath(new URL('..', import.meta.url))
export const DIST = join(ROOT, 'dist')

/** For each safeguard, the edits to dist/ that take it out: a file, its text and the replacement. */
const PATCHES = {
  'lease-check': [
    ['queue/sql/outcomes.js', ' || queued.lease !== given.lease', ''],
    ['store/postgres/functions/outcomes.js', ' and lease is not distinct from ending.lease', ''],
    ['store/postgres/functions/outcomes.js', ' and lease is not distinct from given.lease', ''],
  ],
  recovery: [['queue/loop/dispatcher.js', 'await recoverLeases(this.context)', '[]']],
}

export const SAFEGUARDS = Object.keys(PATCHES)

/** A temporary copy of the build without one safeguard, to show that the run notices. */
export function sabotagedBuild(safeguard) {
  const patched = new Map()
  for (const [file, text, replacement] of PATCHES[safeguard]) {
    const parts = (patched.get(file) ?? readFileSync(join(DIST, file), 'utf8')).split(text)
    if (parts.length !== 2)
      throw new Error(`dist/${file} no longer holds "${text}" exactly once. Update chaos/sabotage.js.`)
    patched.set(file, parts.join(replacement))
  }
  const folder = mkdtempSync(join(tmpdir(), 'hookwell-chaos-'))
  for (const name of ['dist', 'package.json'])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true })
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'))
  for (const [file, source] of patched) writeFileSync(join(folder, 'dist', file), source)
  return {
    dist: join(folder, 'dist'),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  }
}
