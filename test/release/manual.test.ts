import { execFile } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { SERVER_SETTINGS } from '../../src/cli/server-settings.js'
import { publicRoutes } from '../../src/server/routes/index.js'
import { VERSION } from '../../src/version.js'
import { temporaryFolder } from '../support/databases.js'
import { startReceiver } from '../support/receiver.js'
import { spawnServer } from '../support/serve-process.js'

const run = promisify(execFile)
const read = (page) => readFileSync(page, 'utf8')
const PAGES = [
  'README.md',
  'examples/README.md',
  ...readdirSync('docs').flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : [])),
]

const blocksIn = (page, language) =>
  [...read(page).matchAll(new RegExp(`^ *\`\`\`${language}\\n(.*?)^ *\`\`\``, 'gms'))].map(
    (match) => match[1],
  )

test('every TypeScript block compiles against the built package', async () => {
  // Inside the checkout, where the package can be imported by its own name.
  mkdirSync('.hookwell', { recursive: true })
  const folder = mkdtempSync('.hookwell/manual-')
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const blocks = PAGES.flatMap((page) =>
    blocksIn(page, 'ts').map((code, index) => [`${page.replace(/\W/g, '-')}-${index}.ts`, code]),
  )
  for (const [name, code] of blocks) writeFileSync(join(folder, name), code)
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    skipLibCheck: true,
  }
  writeFileSync(
    join(folder, 'tsconfig.json'),
    JSON.stringify({ compilerOptions, files: blocks.map(([name]) => name) }),
  )

  expect(blocks.length).toBeGreaterThan(10)
  const { stdout, code = 0 } = await run('node_modules/.bin/tsc', ['-p', folder]).catch((error) => error)
  expect({ stdout, code }).toEqual({ stdout: '', code: 0 })
})

/** Runs a page's shell blocks as `npm start` would meet them, but on ports of the test's own. */
async function runAgainstDevServer(page) {
  const cwd = temporaryFolder()
  const server = await spawnServer({ dev: true }, { cwd })
  onTestFinished(() => server.stop())
  const app = await startReceiver()
  const script = blocksIn(page, 'sh')
    .join('\n')
    .replaceAll('http://127.0.0.1:8787', server.url)
    .replaceAll('http://127.0.0.1:3000', app.url)
  const { stdout } = await run('bash', ['-euc', script], { cwd })
  const key = /API_KEY=(\w+)/.exec(read(join(cwd, 'hookwell.db.keys')))[1]
  const list = async (path) =>
    (await (await fetch(`${server.url}/v1/${path}`, { headers: { authorization: `Bearer ${key}` } })).json())
      .data
  expect(stdout).not.toContain('"code":')
  return list
}

test("the README's commands deliver a webhook and receive it", async () => {
  const list = await runAgainstDevServer('README.md')
  await expect
    .poll(() => list('deliveries?tenant=acme'), { timeout: 30_000 })
    .toMatchObject([{ status: 'succeeded' }])
  expect(await list('events?source=inbox')).toMatchObject([{ type: 'order.paid' }])
})

test("the receiving page's commands set up forwarding", async () => {
  const list = await runAgainstDevServer('docs/receiving.md')
  expect(await list('endpoints?source=github')).toMatchObject([{ types: ['push'] }])
})

test('every link leads to a file, and to a heading in it', () => {
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? resolve(dirname(page), file) : page
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`
    }),
  )
  expect(broken).toEqual([])
})

test('the reference lists every route and every setting', () => {
  const reference = read('docs/reference.md')
  const routes = publicRoutes.map(({ method, path, name }) => `| \`${method} ${path}\` | \`${name}\` |`)
  const settings = Object.values(SERVER_SETTINGS).flatMap((group) =>
    group.map(([flags]) => `\`${/^--(\S+)/.exec(flags)[1]}\``),
  )
  expect([...routes, ...settings].filter((text) => !reference.includes(text))).toEqual([])
})

test("the version in the source is the package's", () => {
  expect(VERSION).toBe(JSON.parse(read('package.json')).version)
})
