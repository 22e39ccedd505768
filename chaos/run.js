// Publishes and receives under load while workers and the database fail, then checks what was promised.
import { parseArgs } from 'node:util'
import { startPostgres } from '../test/support/postgres-cluster.js'
import { audit } from './audit.js'
import { FAULTS } from './faults.js'
import { Fleet } from './fleet.js'
import { startLoad } from './load.js'
import { SAFEGUARDS, sabotagedBuild } from './sabotage.js'
import { seededRandom, shuffled } from './tools.js'
import { World } from './world.js'

const USAGE = `Usage: npm run chaos -- [--seed 1] [--seconds 20] [--without ${SAFEGUARDS.join('|')}]`

function readArguments() {
  const { values } = parseArgs({
    options: {
      seed: { type: 'string', default: String(Date.now() % 1_000_000) },
      seconds: { type: 'string', default: '20' },
      without: { type: 'string' },
    },
  })
  for (const name of ['seed', 'seconds'])
    if (!/^\d+$/.test(values[name])) throw new Error(`--${name} must be a whole number`)
  if (values.without !== undefined && !SAFEGUARDS.includes(values.without))
    throw new Error(`--without must be ${SAFEGUARDS.join(' or ')}`)
  return { seed: Number(values.seed), seconds: Number(values.seconds), without: values.without }
}

const cleanUps = []
async function cleanUp() {
  while (cleanUps.length > 0) await cleanUps.pop()()
}

async function run({ seed, seconds, without }) {
  console.log(`Seed ${seed}, ${seconds} s${without ? `, without ${without}` : ''}`)
  const build = without && sabotagedBuild(without)
  if (build) cleanUps.push(build.remove)
  const cluster = await startPostgres({ fsync: 'on' })
  cleanUps.push(cluster.destroy)
  const fleet = new Fleet(cluster.url, build?.cli)
  cleanUps.push(() => fleet.stop())
  await fleet.start()
  const world = new World(seededRandom(seed + 1))
  cleanUps.push(() => world.close())
  await world.listen()
  const load = await startLoad(fleet, world, seededRandom(seed + 2))
  cleanUps.push(load.stop)

  // Whole rounds, so that even the shortest run meets every fault.
  const random = seededRandom(seed)
  const began = Date.now()
  do {
    for (const [name, inflict] of shuffled(Object.entries(FAULTS), random)) {
      await load.acknowledgedMore(50 + Math.floor(random() * 200))
      console.log(`${((Date.now() - began) / 1000).toFixed(1).padStart(6)} s  ${name}`)
      await inflict({ cluster, fleet, world, load })
    }
  } while (Date.now() - began < seconds * 1000)
  await load.acknowledgedMore(50)
  await load.stop()

  const { figures, failures } = await audit({ cluster, fleet, world, load })
  for (const [name, count] of Object.entries(figures)) console.log(`${String(count).padStart(8)}  ${name}`)
  for (const [name, cases] of Object.entries(failures))
    console.log(
      `${String(cases.length).padStart(8)}  ${name}${cases.length > 0 ? `, such as ${cases[0]}` : ''}`,
    )
  const passed = Object.values(failures).every((cases) => cases.length === 0)
  console.log(passed ? 'Passed' : 'FAILED')
  return passed
}

let options
try {
  options = readArguments()
} catch (error) {
  console.error(`${error.message}\n${USAGE}`)
  process.exit(2)
}
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => cleanUp().then(() => process.exit(130)))
try {
  process.exitCode = (await run(options)) ? 0 : 1
} catch (error) {
  // Not 1, so that a run that could not be made is never taken for a fault that was caught.
  console.error(error)
  process.exitCode = 2
} finally {
  await cleanUp()
}
