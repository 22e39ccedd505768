import { readdirSync } from 'node:fs'
import { resolve } from 'node:path'
import { expect, test } from 'vitest'
import { onEachDatabase, postgresUrl } from '../support/databases.js'
import { startProcess } from '../support/processes.js'

const SCRIPTS = resolve('test/simulation/scripts')

onEachDatabase('the simulation', (kind) => {
  // In a process of its own, because it moves the monotonic clock.
  async function simulate(...args) {
    const env = { TEST_DATABASE_URL: postgresUrl ?? '' }
    const run = startProcess(resolve('simulation/run.js'), ['--db', kind, '--no-shrink', ...args], { env })
    return { code: await run.exited, output: [...run.stdout, ...run.stderr].join('\n') }
  }

  test('seeded scripts keep every guarantee', async () => {
    expect(await simulate('--seed', '1', '--scripts', '10')).toEqual({
      code: 0,
      output: expect.stringContaining('10 scripts from seed 1 passed'),
    })
  }, 240_000)

  test('the scripts that once broke one keep it', async () => {
    const files = readdirSync(SCRIPTS).map((name) => `${SCRIPTS}/${name}`)
    expect(await simulate('--replay', ...files)).toEqual({
      code: 0,
      output: expect.stringContaining(`${files.length} scripts passed`),
    })
  }, 240_000)
})
