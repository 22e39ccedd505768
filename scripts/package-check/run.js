// Installs the package outside the checkout, as a stranger would, and uses every part of it.
// It installs the packed tarball or, with --git, the committed HEAD by its git URL.
import assert from 'node:assert/strict'
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { spawnServer } from '../../test/support/serve-process.js'
import { run } from '../tools.js'

const { version, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
const fromGit = process.argv.includes('--git')
const app = mkdtempSync(join(tmpdir(), 'hookwell-consumer-'))
process.on('exit', () => rmSync(app, { recursive: true, force: true }))
const inApp = (command, ...args) => run(command, args, { cwd: app })

const tarball = join(app, `hookwell-${version}.tgz`)
if (!fromGit) {
  run('npm', ['pack', '--silent', '--pack-destination', app])
  run(resolve('node_modules/.bin/publint'), ['--strict', tarball])
}
const manifest = { private: true, type: 'module', allowScripts: { 'better-sqlite3': true } }
writeFileSync(join(app, 'package.json'), JSON.stringify(manifest))
const source = fromGit ? `git+${pathToFileURL('.').href.replace(/\/$/, '')}` : tarball
inApp('npm', 'install', '--no-audit', '--no-fund', source, `@types/node@${devDependencies['@types/node']}`)

copyFileSync(new URL('consumer.ts', import.meta.url), join(app, 'consumer.ts'))
const compilerOptions = {
  strict: true,
  module: 'nodenext',
  target: 'es2022',
  types: ['node'],
  skipLibCheck: false,
}
writeFileSync(join(app, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['consumer.ts'] }))
inApp(resolve('node_modules/.bin/tsc'))
inApp(process.execPath, 'consumer.js')

const cli = join(app, 'node_modules/.bin/hookwell')
inApp(cli, '--version')
const server = await spawnServer({ dev: true }, { cli, cwd: app })
try {
  const page = await (await fetch(server.url)).text()
  const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)[1], server.url))
  assert.match(script.headers.get('content-type'), /javascript/)
  assert.equal((await fetch(`${server.url}/readyz`)).status, 200)
} finally {
  assert.equal(await server.stop('SIGTERM'), 0)
}
console.log(`The package works from ${fromGit ? 'git' : 'its tarball'} on Node ${process.versions.node}.`)
