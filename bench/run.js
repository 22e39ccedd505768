import { writeFileSync } from 'node:fs'
import { cpus, totalmem } from 'node:os'
import { parseArgs } from 'node:util'
import { blocked, history, memory } from './cases/large.js'
import { eventLoop, latency } from './cases/latency.js'
import { handle, publish, receive } from './cases/receiving.js'
import { disk, drain, single, workers } from './cases/sending.js'
import { chartOf } from './lib/chart.js'
import { compare, printCase } from './lib/report.js'
import { stopPostgres } from './lib/scope.js'

const MAIN = { receive, drain, single, latency }
const MORE = { publish, handle, workers, 'event-loop': eventLoop, disk }
const LARGE = { blocked, history, memory }
const CASES = { ...MAIN, ...MORE, ...LARGE }

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    more: { type: 'boolean' },
    large: { type: 'boolean' },
    rounds: { type: 'string' },
    chart: { type: 'string' },
  },
})
const asked = [...positionals, ...Object.keys({ ...(values.more && MORE), ...(values.large && LARGE) })]
const names = asked.length > 0 ? asked : Object.keys(MAIN)
const rounds = Number(values.rounds ?? 3)
if (names.some((name) => !CASES[name]) || !(rounds >= 1)) {
  console.error(
    `Usage: npm run bench -- [--more] [--large] [--rounds 3] [--chart FILE.svg] [${Object.keys(CASES).join('|')} ...]`,
  )
  process.exit(2)
}

console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`,
)
console.log(
  `Medians of ${rounds} interleaved rounds, with their range. Bodies are 1 KiB, and every commit is synced.`,
)
const charted = []
try {
  for (const benchmark of names.map((name) => CASES[name])) {
    const figures = await benchmark.run(rounds)
    printCase(benchmark, figures, compare(benchmark, figures))
    if (benchmark.charted) charted.push({ ...benchmark, figures })
  }
} finally {
  await stopPostgres()
}
if (values.chart) writeFileSync(values.chart, chartOf(charted))
