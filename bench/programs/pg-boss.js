// pg-boss with large batches, fetched in a loop so that its polling interval is not the limit.
import PgBoss from 'pg-boss'
import { post } from './post.js'

const { db } = JSON.parse(process.argv[2])
const boss = await new PgBoss(db).start()
process.send({})

async function work() {
  for (;;) {
    const jobs = await boss.fetch('deliver', { batchSize: 500 })
    if (jobs.length === 0) return
    await Promise.all(jobs.map(({ data }) => post(data.url, data.event)))
    await boss.complete(
      'deliver',
      jobs.map((job) => job.id),
    )
  }
}
await Promise.all([work(), work()])
