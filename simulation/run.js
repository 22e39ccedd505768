// Runs random scripts of public calls against two instances and a model, and checks docs/guarantees.md.
import { randomInt } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { findPostgres, startPostgres } from '../test/support/postgres-cluster.js'
import { drawScript, runScript, shrink } from './script.js'
import { openStage } from './stage.js'

const USAGE = `Usage: npm run simulate -- [--seconds 60 | --calls N | --scripts N] [--seed N] [--db sqlite|postgres]
       npm run simulate -- --replay script.json… [--db sqlite|postgres]
Limits are for each database. --dist names another build, and --no-shrink prints a failing script whole.`

function readArguments() {
  const text = { type: 'string' }
  const { values, positionals: files } = parseArgs({
    allowPositionals: true,
    options: {
      ...{ seconds: text, calls: text, scripts: text, seed: text, db: text },
      replay: { type: 'boolean' },
      dist: { ...text, default: fileURLToPath(new URL('../dist', import.meta.url)) },
      'no-shrink': { type: 'boolean' },
    },
  })
  for (const name of ['seconds', 'calls', 'scripts', 'seed'])
    if (!/^\d+$/.test(values[name] ?? '0')) throw new Error(`--${name} must be a whole number`)
  if (![undefined, 'sqlite', 'postgres'].includes(values.db))
    throw new Error('--db must be sqlite or postgres')
  if (Boolean(values.replay) !== files.length > 0) throw new Error('--replay and its files go together')
  const limit = (value) => Number(value ?? Number.POSITIVE_INFINITY)
  return {
    ...values,
    files,
    seed: Number(values.seed ?? randomInt(2 ** 30)),
    seconds: limit(values.seconds ?? (values.calls || values.scripts || values.replay ? undefined : 60)),
    calls: limit(values.calls),
    scripts: values.replay ? files.length : limit(values.scripts),
  }
}

/** Returns whether every script passed. Each has the seed after that of the one before. */
async function simulate(stage, options) {
  const began = Date.now()
  const seconds = () => Math.round((Date.now() - began) / 1000)
  const { kind } = stage.database
  let [scripts, calls] = [0, 0]
  while (scripts < options.scripts && calls < options.calls && seconds() < options.seconds) {
    const [file, seed] = [options.files[scripts], options.seed + scripts++]
    const whole = file ? JSON.parse(readFileSync(file, 'utf8')) : drawScript(seed)
    const result = await runScript(stage, whole)
    calls += result.calls
    if (!result.failure) continue
    console.log(
      `${kind}: ${file ?? `seed ${seed}`} failed after ${calls} calls in all. ${result.failure.message}`,
    )
    const { script, failure } = options['no-shrink']
      ? { script: whole, failure: result.failure }
      : await shrink(stage, whole, result.failure)
    console.log(`[\n${script.map((step) => `  ${JSON.stringify(step)}`).join(',\n')}\n]`)
    console.log(failure.guarantee ? failure.message : failure)
    if (!file) console.log(`To run it again: npm run simulate -- --db ${kind} --seed ${seed} --scripts 1`)
    return false
  }
  console.log(
    `${kind}: ${scripts} scripts${options.replay ? '' : ` from seed ${options.seed}`} passed, with ${calls} calls in ${seconds()} s`,
  )
  return true
}

async function simulateOn(kind, options) {
  const given = process.env.TEST_DATABASE_URL || undefined
  const cluster =
    kind === 'postgres' && !given ? await startPostgres({ fsync: 'off', full_page_writes: 'off' }) : undefined
  try {
    const stage = await openStage(options.dist, kind === 'postgres' ? (given ?? cluster.url) : undefined)
    return await simulate(stage, options).finally(stage.close)
  } finally {
    await cluster?.destroy()
  }
}

let options
try {
  options = readArguments()
} catch (error) {
  console.error(`${error.message}\n${USAGE}`)
  process.exit(2)
}
const hasPostgres = process.env.TEST_DATABASE_URL || findPostgres()
if (!options.db && !hasPostgres) console.log('postgres: skipped, as it is not installed')
for (const kind of options.db ? [options.db] : ['sqlite', ...(hasPostgres ? ['postgres'] : [])])
  if (!(await simulateOn(kind, options))) process.exitCode = 1
// Killed instances may have left timers.
process.exit()
