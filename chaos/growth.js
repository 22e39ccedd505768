import { execFileSync } from 'node:child_process'
import { select } from './tools.js'

const megabytes = (bytes) => Math.round(bytes / 1e6)
const residentBytes = (pid) => Number(execFileSync('ps', ['-o', 'rss=', '-p', pid])) * 1024

/**
 * Follows the servers' memory and the database's size. Memory should level off. The size lags behind retention, since
 * PostgreSQL crashes about as often as autovacuum comes round. The benchmark `steady` measures it without faults.
 */
export class Growth {
  #samples = []

  constructor(scene) {
    this.scene = scene
  }

  /** Returns a line to print. */
  async sample() {
    const { cluster, fleet, ledger } = this.scene
    const [{ bytes, events }] = await select(
      cluster.url,
      'select pg_database_size(current_database()) as bytes, count(*) as events from hookwell.events',
    )
    const memory = fleet.servers.map(({ child }) => megabytes(residentBytes(child.pid)))
    this.#samples.push({ 'the largest server': Math.max(...memory), 'the database': megabytes(bytes) })
    return `          ${ledger.acknowledged} acknowledged, ${events} stored in ${megabytes(bytes)} MB, servers of ${memory.join(', ')} MB`
  }

  figures() {
    const samples = this.#samples
    const moments = {
      'after the first round': samples[0],
      halfway: samples[Math.floor(samples.length / 2)],
      'at the end': samples.at(-1),
    }
    return Object.fromEntries(
      Object.keys(samples[0]).flatMap((part) =>
        Object.entries(moments).map(([moment, sample]) => [`MB for ${part} ${moment}`, sample[part]]),
      ),
    )
  }
}
