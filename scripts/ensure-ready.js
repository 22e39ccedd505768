// Installs and builds whatever is missing or out of date, so that any npm script works on a fresh clone.
import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { BUILD_STAMP, run } from './tools.js'

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0

function latestChangeIn(folder) {
  const files = existsSync(folder) ? readdirSync(folder, { recursive: true }) : []
  return Math.max(changedAt(folder), ...files.map((file) => changedAt(join(folder, file))))
}

// Arguments name further folders that have dependencies of their own.
for (const cwd of ['.', ...process.argv.slice(2)]) {
  if (changedAt(join(cwd, 'node_modules/.package-lock.json')) >= changedAt(join(cwd, 'package-lock.json')))
    continue
  console.error('Installing dependencies. This takes about two minutes where SQLite has to be compiled.')
  run('npm ci --include=dev --no-audit --no-fund', [], { shell: true, cwd })
}
if (changedAt(BUILD_STAMP) < Math.max(latestChangeIn('src'), latestChangeIn('web'))) {
  run(process.execPath, ['scripts/build.js'])
}
